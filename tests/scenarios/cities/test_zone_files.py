"""Zones as people's files have them: named in any script, and not always where their city is."""
import json
import unicodedata

from harness.people import shifted
from harness.zones import city_at, put_zone, square


def import_each(stack, town, folder, places):
    (folder / "zones.geojson").write_text(json.dumps({"type": "FeatureCollection", "features": [
        {"type": "Feature", "properties": {"name": name}, "geometry": square(at, 100)}
        for name, at in places.items()]}))
    done = stack.flagfall("zone", "import", city_at(stack, town), "--each=name", "--kind=area",
                          folder / "zones.geojson")
    assert done.returncode == 0, done.stderr
    return done.stdout


def zone_names(stack, town):
    zones = stack.operator.get(f"/v1/cities/{city_at(stack, town)}/zones").expect(200)["zones"]
    return {zone["id"]: zone["name"] for zone in zones}


def test_names_in_any_script_are_imported_and_found_again(stack, town, tmp_path):
    names = ["渋谷区", "新宿区", "강남구", "Терминал 1", "Выход 1", "مطار دبي", "สยาม", "Σύνταγμα",
             "कनॉट प्लेस", "Quận Đống Đa", "Bến Nghé", "🚕", "T2 国际", "T2 国内"]
    said = import_each(stack, town, tmp_path, dict.fromkeys(names, town))
    assert said.count("created") == len(names) and "outside" not in said
    zones = zone_names(stack, town)
    assert sorted(zones.values()) == sorted(names) and zones["ben-nghe"] == "Bến Nghé"

    as_on_a_mac = [unicodedata.normalize("NFD", name) for name in reversed(names)]
    import_each(stack, town, tmp_path, dict.fromkeys(as_on_a_mac, town))
    assert zone_names(stack, town) == zones


def test_a_zone_whose_id_is_just_its_names_digits_is_not_imported_twice(stack, town, tmp_path):
    put_zone(stack, town, "1", "area", name="第1区")
    assert "replaced 1:" in import_each(stack, town, tmp_path, {"第1区": town, "第1街": town})
    assert len(zone_names(stack, town)) == 2


def test_a_zone_from_a_second_file_does_not_replace_one_of_a_like_name(stack, town, tmp_path):
    for name in ("Terminal A+", "Terminal A", "Terminal A"):
        import_each(stack, town, tmp_path, {name: town})
    assert sorted(zone_names(stack, town).values()) == ["Terminal A", "Terminal A+"]


def test_a_zone_that_reaches_outside_its_city_says_so(stack, town, tmp_path):
    border = {"lat": town["lat"] + 0.1, "lon": town["lon"]}
    said = import_each(stack, town, tmp_path, {"in": shifted(border, -100), "astride": border,
                                               "out": shifted(border, 100)})
    assert [line.partition(" lies outside")[0] for line in said.splitlines() if "outs" in line] == [
        "warning: 50% of the zone astride", "warning: 100% of the zone out"]

    path = f"/v1/cities/{city_at(stack, town)}"
    assert "outside" in stack.operator.put(f"{path}/zones/out", {}).expect(200)["warnings"][0]
    assert len(stack.operator.put(path, {"boundary": square(town)}).expect(200)["warnings"]) == 3
    assert "warnings" not in stack.operator.put(path, {"boundary": square(town, 20000)}).expect(200)

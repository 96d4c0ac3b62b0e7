-- A city that was last written by 0.1.0 lacks the settings that were added later. This stores their defaults, so that
-- every city has every setting. The API showed those defaults already, so the revision stays.
UPDATE geo.cities
SET settings = '{"products": ["ride", "pool", "delivery"], "class_tariffs": []}' || settings || (
    SELECT jsonb_object_agg(section, defaults || coalesce(settings -> section, '{}')) FROM jsonb_each('{
        "tariff": {"pricing": "upfront", "waiting_per_minute": 0, "free_waiting_s": 180, "cancellation_fee": 0,
                   "free_cancel_s": 120},
        "dispatch": {"mode": "direct", "policy": "assignment", "offer_s": 15, "search_s": 300, "radius_m": 3000,
                     "max_radius_m": 15000, "grab_size": 10, "no_show_s": 300, "silence_s": 180, "travel_factor": 1.0,
                     "lead_s": 1200, "bid_s": 30, "bid_min_percent": 70, "bid_max_percent": 200, "pin": false},
        "pool": {"wait_s": 300, "detour_s": 180, "discount_percent": 25},
        "delivery": {"answer_s": 300, "lead_s": 900, "freshness_s": 2400, "orders_max": 3},
        "demand": {"window_s": 600, "advice": true, "surge_max": 1.0}}') AS sections (section, defaults));

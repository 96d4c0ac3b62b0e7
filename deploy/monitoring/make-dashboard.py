#!/usr/bin/python3
"""Prints the Grafana dashboard. Usage: make-dashboard.py >dashboard.json"""
import json

SOURCE = {"type": "prometheus", "uid": "${datasource}"}
COPY = "{{daemon}} {{instance}}"


def rate(series, by=""):
    return f"sum by ({by}) (rate(flagfall_{series}[$__rate_interval]))"


def per_minute(series, by=""):
    return f"60 * {rate(series, by)}"


def quantile(share, histogram, by="", where=""):
    buckets = rate(f"{histogram}_bucket{where}", f"{by}, le" if by else "le")
    return f"histogram_quantile({share}, {buckets})"


def spread(histogram, where=""):
    return {f"p{share * 100:.0f}": quantile(share, histogram, where=where)
            for share in (0.5, 0.9, 0.99)}


def repeated(gauge):
    """Every copy gives the same figure, so a sum would multiply it."""
    return f"max(flagfall_{gauge})"


def panel(kind, title, unit, queries, defaults, options):
    targets = [{"refId": chr(ord("A") + index), "datasource": SOURCE, "expr": query,
                "legendFormat": legend, "instant": kind == "stat", "range": kind != "stat"}
               for index, (legend, query) in enumerate(queries.items())]
    return {"type": kind, "title": title, "datasource": SOURCE, "targets": targets,
            "fieldConfig": {"defaults": {"unit": unit, "min": 0, **defaults}, "overrides": []},
            "options": options}


def stat(title, unit, query, red_from=None):
    steps = [{"color": "green" if red_from else "text", "value": None}]
    steps += [{"color": "red", "value": red_from}] if red_from else []
    return panel("stat", title, unit, {title: query},
                 {"thresholds": {"mode": "absolute", "steps": steps}},
                 {"reduceOptions": {"calcs": ["last"]}, "graphMode": "none", "textMode": "value"})


def graph(title, unit, queries, least=0):
    return panel("timeseries", title, unit, queries,
                 {"min": least, "color": {"mode": "palette-classic"}, "custom": {"fillOpacity": 8}},
                 {"legend": {"showLegend": True, "displayMode": "list", "placement": "bottom"},
                  "tooltip": {"mode": "multi", "sort": "desc"}})


ROWS = {
    "Now": [
        stat("Copies not ready", "none",
             'count(up{job="flagfall"}) - (sum(flagfall_ready) or vector(0))', red_from=1),
        stat("Breakers open", "none", "sum(flagfall_breaker_open)", red_from=1),
        stat("Drivers reporting", "locale", repeated("drivers_reporting")),
        stat("Drivers on trips", "locale", repeated("drivers_on_trips")),
        stat("Trips waiting", "locale", repeated("trips_waiting")),
        stat("Outbox lag", "s", repeated("outbox_lag_seconds"), red_from=10),
    ],
    "Rides": [
        graph("Drivers", "short", {"reporting": repeated("drivers_reporting"),
                                   "on trips": repeated("drivers_on_trips")}),
        graph("Trip steps a minute", "short",
              {"{{outcome}}": per_minute("trip_steps_total", "outcome")}),
        graph("Offers a minute", "short",
              {"made": per_minute("offers_made_total"),
               "{{outcome}}": per_minute("offers_closed_total", "outcome")}),
        graph("Waiting", "short", {"trips": repeated("trips_waiting"),
                                   "offers": repeated("offers_pending")}),
        graph("Time to first offer", "s", spread("time_to_first_offer_seconds")),
        graph("Time to match", "s", {**spread("time_to_match_seconds"),
                                     "longest wait now": repeated("longest_wait_seconds")}),
        graph("Quoted against real times", "percentunit",
              {"median error": repeated("quoted_time_error_ratio"),
               "median bias": repeated("quoted_time_bias_ratio")}, least=None),
        graph("Rides that those times are compared over", "short",
              {"rides": repeated("timed_rides")}),
    ],
    "Drivers' phones": [
        graph("Links", "short", {"{{instance}}": "flagfall_links"}),
        graph("Links ended", "ops", {"{{reason}}": rate("links_ended_total", "reason")}),
        graph("TLS handshakes", "ops", {"{{outcome}}": rate("tls_handshakes_total", "outcome")}),
        graph("Driver port, share of its connections in use", "percentunit",
              {"{{instance}}":
               "flagfall_driver_connections / flagfall_driver_connections_limit"}),
        graph("Time left on the driver port's certificate", "s",
              {"{{instance}}": "flagfall_tls_certificate_expiry_seconds - time()"}),
    ],
    "Market": [
        graph("Orders queued", "short", {"orders": repeated("orders_queued")}),
        graph("Orders or bids in a transaction", "short",
              {"mean": f"{rate('batch_size_sum')} / {rate('batch_size_count')}"}),
        graph("Reads of sales and auctions", "reqps",
              {"{{level}}": rate("cache_reads_total", "level")}),
        graph("Payments unclaimed", "short", {"payments": repeated("payments_unclaimed")}),
        graph("Voucher lag", "s", {"oldest voucher": repeated("voucher_lag_seconds")}),
    ],
    "Requests": [
        graph("Requests by route", "reqps",
              {"{{method}} {{route}}":
               rate('requests_total{route=~"/v1/.*"}', "method, route") + " > 0"}),
        graph("Latency by route, p99", "s",
              {"{{method}} {{route}}":
               quantile(0.99, "request_seconds", "method, route", '{route=~"/v1/.*"}') + " > 0"}),
        graph("Failures and refusals", "reqps",
              {"{{outcome}}": rate('requests_total{route=~"/v1/.*", outcome!="ok"}', "outcome")}),
    ],
    "Background work": [
        graph("Matching round", "s", spread("job_seconds", '{job_name="round"}')),
        graph("Outbox backlog", "short", {"changes": repeated("outbox_backlog")}),
        graph("Outbox lag", "s", {"oldest change": repeated("outbox_lag_seconds")}),
        graph("Events for other systems", "ops",
              {"{{outcome}}": rate("event_deliveries_total", "outcome")}),
        graph("Event lag", "s", {"oldest event": repeated("event_lag_seconds")}),
        graph("Fixes that Kafka did not get", "ops",
              {"dropped": rate("location_feed_dropped_total")}),
        graph("Lost since the install", "short",
              {"events": repeated("events_lost"), "fixes": repeated("location_feed_lost")}),
    ],
    "Stores and other daemons": [
        graph("Calls, p99", "s", {"{{daemon}} to {{dependency}}":
                                  quantile(0.99, "dependency_call_seconds", "daemon, dependency")}),
        graph("Failed calls", "ops",
              {"{{dependency}}": rate("dependency_failures_total", "dependency")}),
        graph("Breakers open", "none",
              {"{{dependency}}": "sum by (dependency) (flagfall_breaker_open)"}),
        graph("Wait for a PostgreSQL connection, p99", "s",
              {"{{daemon}}": quantile(0.99, "pool_wait_seconds", "daemon")}),
        graph("Reports in a Redis batch", "short",
              {"mean": f"{rate('location_batch_size_sum')} / {rate('location_batch_size_count')}"}),
        graph("Failed runs of jobs", "ops", {"{{daemon}}": rate("job_failures_total", "daemon")}),
    ],
    "Processes": [
        graph("CPU, of one core", "percentunit",
              {COPY: 'rate(process_cpu_seconds_total{job="flagfall"}[$__rate_interval])'}),
        graph("Memory", "bytes", {COPY: 'process_resident_memory_bytes{job="flagfall"}'}),
        graph("Loop lag, p99", "s", {COPY: quantile(0.99, "loop_lag_seconds", "daemon, instance")}),
        graph("Descriptors used", "percentunit",
              {COPY: 'process_open_fds{job="flagfall"} / process_max_fds'}),
        graph("Connections and streams", "short",
              {"{{daemon}}": "sum by (daemon) (flagfall_connections)",
               "streams": "sum(flagfall_streams)"}),
        graph("Copies by version", "none",
              {"{{daemon}} {{version}}": "sum by (daemon, version) (flagfall_build_info)"}),
    ],
}


def lay_out():
    top = 0
    for title, panels in ROWS.items():
        width, height = (4, 4) if panels[0]["type"] == "stat" else (8, 8)
        yield {"type": "row", "title": title, "collapsed": False, "panels": [],
               "gridPos": {"x": 0, "y": top, "w": 24, "h": 1}}
        for index, each in enumerate(panels):
            line, left = divmod(index * width, 24)
            yield {**each,
                   "gridPos": {"x": left, "y": top + 1 + line * height, "w": width, "h": height}}
        top += 1 + (line + 1) * height


print(json.dumps({
    "uid": "flagfall", "title": "Flagfall", "schemaVersion": 37, "refresh": "30s",
    "graphTooltip": 1, "time": {"from": "now-3h", "to": "now"},
    "templating": {"list": [{"name": "datasource", "label": "Prometheus", "type": "datasource",
                             "query": "prometheus", "refresh": 1}]},
    "panels": [{"id": index, **each} for index, each in enumerate(lay_out(), 1)],
}, indent=1))

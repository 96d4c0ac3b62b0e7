# promtool test rules alerts.test.yml. Each alert has a case that fires, then one that must not.
rule_files: [alerts.yml]
evaluation_interval: 1m

tests:
  - name: a daemon with no ready copy, but not one with a copy left
    interval: 1m
    input_series:
      - {series: 'flagfall_ready{daemon="geo-svc", instance="a"}', values: 0x20}
      - {series: 'flagfall_ready{daemon="geo-svc", instance="b"}', values: 0x9 1x10}
      - {series: 'flagfall_ready{daemon="trip-svc", instance="c"}', values: 1x20}
      - {series: 'flagfall_ready{daemon="dispatch-svc", instance="d"}', values: _x10 1x10}
      - {series: 'flagfall_ready{daemon="market-svc", instance="e"}', values: _x10 1x10}
    alert_rule_test:
      - alertname: FlagfallDaemonMissing
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: critical, daemon: geo-svc}
            exp_annotations: {summary: No copy of geo-svc is ready.}
          - exp_labels: {severity: critical, daemon: dispatch-svc}
            exp_annotations: {summary: No copy of dispatch-svc is ready.}
          - exp_labels: {severity: critical, daemon: market-svc}
            exp_annotations: {summary: No copy of market-svc is ready.}
      - {alertname: FlagfallDaemonMissing, eval_time: 15m}

  - name: any scraped daemon none of whose copies answers
    interval: 1m
    input_series:
      - {series: 'flagfall_ready{daemon="geo-svc"}', values: 1x20}
      - {series: 'flagfall_ready{daemon="trip-svc"}', values: 1x20}
      - {series: 'flagfall_ready{daemon="dispatch-svc"}', values: 1x20}
      - {series: 'flagfall_ready{daemon="market-svc"}', values: 1x20}
      - {series: 'up{job="flagfall", daemon="new-svc", instance="a"}', values: 0x20}
      - {series: 'up{job="flagfall", daemon="new-svc", instance="b"}', values: 0x9 1x10}
    alert_rule_test:
      - alertname: FlagfallDaemonMissing
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: critical, daemon: new-svc}
            exp_annotations: {summary: No copy of new-svc is ready.}
      - {alertname: FlagfallDaemonMissing, eval_time: 15m}

  - name: a copy that stays down, but not one that restarts
    interval: 1m
    input_series:
      - series: up{job="flagfall", daemon="geo-svc", instance="a"}
        values: 1 0 1x7 0x10
    alert_rule_test:
      - alertname: FlagfallCopyDown
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, job: flagfall, daemon: geo-svc, instance: a}
            exp_annotations: {summary: "geo-svc at a is down or not ready."}
      - {alertname: FlagfallCopyDown, eval_time: 1m}

  - name: a crash loop, but not one restart
    interval: 1m
    input_series:
      - series: process_start_time_seconds{job="flagfall", daemon="geo-svc", instance="a"}
        values: 1x4 2x19 3+1x5
    alert_rule_test:
      - alertname: FlagfallRestarting
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: warning, job: flagfall, daemon: geo-svc, instance: a}
            exp_annotations: {summary: "geo-svc at a keeps restarting."}
      - {alertname: FlagfallRestarting, eval_time: 10m}

  - name: an outage, but not a blip
    interval: 1m
    input_series:
      - series: flagfall_breaker_open{daemon="geo-svc", dependency="redis"}
        values: 0 1 0x7 1x10
    alert_rule_test:
      - alertname: FlagfallDependencyDown
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: critical, daemon: geo-svc, dependency: redis}
            exp_annotations: {summary: "geo-svc cannot reach redis."}
      - {alertname: FlagfallDependencyDown, eval_time: 1m}

  - name: one quiet route that fails, but not one failure or the callers' own mistakes
    interval: 1m
    input_series:
      - series: flagfall_requests_total{daemon="geo-svc", route="/v1/locations", outcome="ok"}
        values: 0+100000x40
      - series: flagfall_requests_total{daemon="geo-svc", route="/v1/nearby", outcome="invalid_input"}
        values: 0+5x40
      - series: flagfall_requests_total{daemon="geo-svc", route="/v1/nearby", outcome="unavailable"}
        values: 0x4 1x14 2+5x20
    alert_rule_test:
      - alertname: FlagfallErrors
        eval_time: 35m
        exp_alerts:
          - exp_labels: {severity: critical, daemon: geo-svc, route: /v1/nearby}
            exp_annotations: {summary: "Over 2% of calls to /v1/nearby fail."}
      - {alertname: FlagfallErrors, eval_time: 9m}

  - name: steady shedding, but not one burst
    interval: 1m
    input_series:
      - series: flagfall_requests_total{daemon="geo-svc", outcome="overloaded"}
        values: 0x4 900x14 900+600x20
    alert_rule_test:
      - alertname: FlagfallOverloaded
        eval_time: 35m
        exp_alerts:
          - exp_labels: {severity: warning, daemon: geo-svc}
            exp_annotations: {summary: "geo-svc is turning work away."}
      - {alertname: FlagfallOverloaded, eval_time: 7m}

  - name: a slow route, but not a quick one
    interval: 1m
    input_series:
      - series: flagfall_request_seconds_bucket{daemon="geo-svc", route="/v1/nearby", le="0.1"}
        values: 0+1000x29 29000x30
      - series: flagfall_request_seconds_bucket{daemon="geo-svc", route="/v1/nearby", le="1"}
        values: 0+1000x60
      - series: flagfall_request_seconds_bucket{daemon="geo-svc", route="/v1/nearby", le="+Inf"}
        values: 0+1000x60
    alert_rule_test:
      - alertname: FlagfallSlowRequests
        eval_time: 55m
        exp_alerts:
          - exp_labels: {severity: warning, daemon: geo-svc, route: /v1/nearby}
            exp_annotations: {summary: "1% of calls to /v1/nearby take over half a second."}
      - {alertname: FlagfallSlowRequests, eval_time: 25m}

  - name: a job that always fails, but not one that seldom does
    interval: 1m
    input_series:
      - series: flagfall_job_seconds_count{daemon="trip-svc", job_name="relay"}
        values: 0+240x40
      - series: flagfall_job_failures_total{daemon="trip-svc", job_name="relay"}
        values: 0+1x19 20+240x20
    alert_rule_test:
      - alertname: FlagfallJobFailing
        eval_time: 35m
        exp_alerts:
          - exp_labels: {severity: warning, daemon: trip-svc, job_name: relay}
            exp_annotations: {summary: "The relay job of trip-svc keeps failing."}
      - {alertname: FlagfallJobFailing, eval_time: 15m}

  - name: a lagging loop, but not the timers' own grain
    interval: 1m
    input_series:
      - series: flagfall_loop_lag_seconds_sum{job="flagfall", daemon="geo-svc", instance="a"}
        values: 0+2x19 40+30x20
    alert_rule_test:
      - alertname: FlagfallLoopLagging
        eval_time: 35m
        exp_alerts:
          - exp_labels: {severity: warning, job: flagfall, daemon: geo-svc, instance: a}
            exp_annotations: {summary: "The event loop of geo-svc at a is lagging."}
      - {alertname: FlagfallLoopLagging, eval_time: 15m}

  - name: long waits for the pool, but not short ones
    interval: 1m
    input_series:
      - series: flagfall_pool_wait_seconds_bucket{daemon="trip-svc", le="0.01"}
        values: 0+1000x29 29000x30
      - series: flagfall_pool_wait_seconds_bucket{daemon="trip-svc", le="0.25"}
        values: 0+1000x60
      - series: flagfall_pool_wait_seconds_bucket{daemon="trip-svc", le="+Inf"}
        values: 0+1000x60
    alert_rule_test:
      - alertname: FlagfallPoolWaits
        eval_time: 55m
        exp_alerts:
          - exp_labels: {severity: warning, daemon: trip-svc}
            exp_annotations: {summary: "trip-svc is waiting for PostgreSQL connections."}
      - {alertname: FlagfallPoolWaits, eval_time: 25m}

  - name: most descriptors used, but not half
    interval: 1m
    input_series:
      - series: process_max_fds{job="flagfall", daemon="geo-svc", instance="a"}
        values: 1000x40
      - series: process_open_fds{job="flagfall", daemon="geo-svc", instance="a"}
        values: 500x19 900x20
    alert_rule_test:
      - alertname: FlagfallDescriptorsLow
        eval_time: 35m
        exp_alerts:
          - exp_labels: {severity: warning, job: flagfall, daemon: geo-svc, instance: a}
            exp_annotations: {summary: "geo-svc at a has used 80% of its descriptors."}
      - {alertname: FlagfallDescriptorsLow, eval_time: 15m}

  - name: a certificate that one copy has not renewed, but not once all have
    interval: 1m
    input_series:
      - {series: 'flagfall_tls_certificate_expiry_seconds{instance="a"}', values: 7776000x30}
      - {series: 'flagfall_tls_certificate_expiry_seconds{instance="b"}', values: 500000x14 7776000x15}
    alert_rule_test:
      - alertname: FlagfallCertificateExpiring
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: "The driver port's certificate ends within a week, or has ended."}
      - {alertname: FlagfallCertificateExpiring, eval_time: 25m}

  - name: a driver port that is nearly full, but not one with room
    interval: 1m
    input_series:
      - {series: 'flagfall_driver_connections{instance="a"}', values: 200000x14 240000x15}
      - {series: 'flagfall_driver_connections_limit{instance="a"}', values: 250000x30}
    alert_rule_test:
      - alertname: FlagfallDriverPortFilling
        eval_time: 25m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations: {summary: "The driver port of a has 90% of the connections that it takes."}
      - {alertname: FlagfallDriverPortFilling, eval_time: 10m}

  - name: handshakes that fail, but not a scanner on a quiet port or a few among many
    interval: 1m
    input_series:
      - {series: 'flagfall_tls_handshakes_total{outcome="failed"}', values: 0+30x19 600+600x40}
      - {series: 'flagfall_tls_handshakes_total{outcome="resumed"}', values: 0x19 0+6000x19 120000x20}
    alert_rule_test:
      - alertname: FlagfallHandshakesFailing
        eval_time: 58m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "A quarter of the TLS handshakes on the driver port fail."}
      - {alertname: FlagfallHandshakesFailing, eval_time: 19m}
      - {alertname: FlagfallHandshakesFailing, eval_time: 39m}

  - name: a lagging outbox though one copy cannot count, but not the copies' lags added up
    interval: 1m
    input_series:
      - series: flagfall_outbox_lag_seconds{instance="a"}
        values: 6x4 NaN NaN NaN NaN NaN
      - series: flagfall_outbox_lag_seconds{instance="b"}
        values: 6x4 60+60x4
    alert_rule_test:
      - alertname: FlagfallOutboxLagging
        eval_time: 8m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: "Offers and drivers' states are not reaching geo-svc."}
      - {alertname: FlagfallOutboxLagging, eval_time: 4m}

  - name: a sudden fall in drivers, but not an evening's
    interval: 1m
    input_series:
      - series: flagfall_drivers_reporting
        values: 1000-20x19 100x20
    alert_rule_test:
      - alertname: FlagfallDriversVanished
        eval_time: 25m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: "Half of the drivers have stopped reporting within ten minutes."}
      - {alertname: FlagfallDriversVanished, eval_time: 18m}

  - name: slow matches, but not quick ones
    interval: 1m
    input_series:
      - series: flagfall_time_to_match_seconds_bucket{le="30"}
        values: 0+1000x29 29000x30
      - series: flagfall_time_to_match_seconds_bucket{le="300"}
        values: 0+1000x60
      - series: flagfall_time_to_match_seconds_bucket{le="+Inf"}
        values: 0+1000x60
      - series: flagfall_time_to_match_seconds_count
        values: 0+1000x60
    alert_rule_test:
      - alertname: FlagfallSlowMatching
        eval_time: 55m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "One rider in ten waits over two minutes for a driver."}
      - {alertname: FlagfallSlowMatching, eval_time: 25m}

  - name: many searches that expire, but not a few
    interval: 1m
    input_series:
      - series: flagfall_trip_steps_total{outcome="requested"}
        values: 0+10x60
      - series: flagfall_trip_steps_total{outcome="expired"}
        values: 0+1x29 30+5x30
    alert_rule_test:
      - alertname: FlagfallSearchesExpiring
        eval_time: 55m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "One booking in five finds no driver."}
      - {alertname: FlagfallSearchesExpiring, eval_time: 25m}

  - name: money that stays unclaimed, but not money that is soon given back
    interval: 1m
    input_series:
      - series: flagfall_payments_unclaimed
        values: 1x9 0x9 2x20
    alert_rule_test:
      - alertname: FlagfallPaymentsUnclaimed
        eval_time: 38m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "Some payers' money bought nothing, and is owed back."}
      - {alertname: FlagfallPaymentsUnclaimed, eval_time: 9m}

  - name: an SOS, at once and until it is closed
    interval: 1m
    input_series:
      - series: flagfall_alarms_open
        values: 0x4 1x9 0x9
    alert_rule_test:
      - alertname: FlagfallAlarmOpen
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: "A rider or driver has raised an SOS."}
      - {alertname: FlagfallAlarmOpen, eval_time: 20m}

  - name: lagging vouchers though one copy cannot count, but not the copies' lags added up
    interval: 1m
    input_series:
      - series: flagfall_voucher_lag_seconds{instance="a"}
        values: 20x4 NaN NaN NaN NaN NaN
      - series: flagfall_voucher_lag_seconds{instance="b"}
        values: 20x4 60+60x4
    alert_rule_test:
      - alertname: FlagfallVouchersLagging
        eval_time: 8m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "Vouchers that were bought or voided are not reaching trip-svc."}
      - {alertname: FlagfallVouchersLagging, eval_time: 4m}

  - name: an event that stays untaken, but not one that is taken at its fifth attempt
    interval: 1m
    input_series:
      - series: flagfall_event_lag_seconds
        values: 0+60x7 0+60x20
    alert_rule_test:
      - alertname: FlagfallEventsLagging
        eval_time: 25m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "A webhook or Kafka has not taken an event for ten minutes."}
      - {alertname: FlagfallEventsLagging, eval_time: 7m}

  - name: a loss of events that no copy's counter shows, as after a restart
    interval: 1m
    input_series:
      - series: flagfall_events_last_lost_timestamp_seconds
        values: 0x9 590x70
    alert_rule_test:
      - {alertname: FlagfallEventsLost, eval_time: 9m}
      - alertname: FlagfallEventsLost
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "Events were lost before a webhook or Kafka took them."}
      - {alertname: FlagfallEventsLost, eval_time: 75m}

  - name: one burst of dropped fixes, and then a loss as a copy stops
    interval: 1m
    input_series:
      - series: flagfall_location_feed_dropped_total
        values: 0 500x40
      - series: flagfall_location_feed_last_lost_timestamp_seconds
        values: 0x29 1790x10
    alert_rule_test:
      - alertname: FlagfallLocationFeedDropping
        eval_time: 2m
        exp_alerts: &feed_dropping
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "Fixes are not reaching Kafka's location topic."}
      - {alertname: FlagfallLocationFeedDropping, eval_time: 25m}
      - {alertname: FlagfallLocationFeedDropping, eval_time: 31m, exp_alerts: *feed_dropping}

  - name: fixes that are left out of trails
    interval: 1m
    input_series:
      - series: flagfall_trail_fixes_dropped_total
        values: 0 0 3x30
    alert_rule_test:
      - alertname: FlagfallTrailFixesDropped
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "Fixes were left out of trips' trails."}
      - {alertname: FlagfallTrailFixesDropped, eval_time: 25m}

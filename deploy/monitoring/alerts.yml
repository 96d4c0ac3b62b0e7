# docs/monitoring.md says what to do about each. alerts.test.yml tests them.
groups:
  - name: flagfall-service
    rules:
      # The first two lines cover every daemon that Prometheus is told to scrape, and so any new one.
      # The rest catch a list of targets, written by hand, that has left out one of the first four.
      - alert: FlagfallDaemonMissing
        expr: |
          max by (daemon) (flagfall_ready) == 0
          or max by (daemon) (up{job="flagfall", daemon!=""}) == 0
          or absent(flagfall_ready{daemon="geo-svc"})
          or absent(flagfall_ready{daemon="trip-svc"})
          or absent(flagfall_ready{daemon="dispatch-svc"})
          or absent(flagfall_ready{daemon="market-svc"})
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "No copy of {{ $labels.daemon }} is ready."

      - alert: FlagfallCopyDown
        expr: up{job="flagfall"} == 0 or flagfall_ready == 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.daemon }} at {{ $labels.instance }} is down or not ready."

      - alert: FlagfallRestarting
        expr: changes(process_start_time_seconds{job="flagfall"}[15m]) > 2
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.daemon }} at {{ $labels.instance }} keeps restarting."

      - alert: FlagfallDependencyDown
        expr: max by (daemon, dependency) (flagfall_breaker_open) == 1
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.daemon }} cannot reach {{ $labels.dependency }}."

      # By route, or the flood of location reports would hide a failure of every booking.
      - alert: FlagfallErrors
        expr: |
          sum by (daemon, route) (rate(flagfall_requests_total{route=~"/v1/.*",
            outcome=~"internal_error|unavailable|outcome_unknown"}[5m]))
          / sum by (daemon, route) (rate(flagfall_requests_total[5m])) > 0.02
        for: 6m
        labels: {severity: critical}
        annotations:
          summary: "Over 2% of calls to {{ $labels.route }} fail."

      - alert: FlagfallOverloaded
        expr: |
          sum by (daemon) (rate(flagfall_requests_total{outcome="overloaded"}[2m])) > 1
          or sum by (daemon) (rate(flagfall_connections_refused_total[2m])) > 1
        for: 3m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.daemon }} is turning work away."

      # Storing a city's boundary rightly takes seconds.
      - alert: FlagfallSlowRequests
        expr: |
          histogram_quantile(0.99, sum by (daemon, route, le) (
            rate(flagfall_request_seconds_bucket{route=~"/v1/.*", route!="/v1/cities/{id}"}[5m]))) > 0.5
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "1% of calls to {{ $labels.route }} take over half a second."

      - alert: FlagfallJobFailing
        expr: |
          sum by (daemon, job_name) (rate(flagfall_job_failures_total[2m]))
          / sum by (daemon, job_name) (rate(flagfall_job_seconds_count[2m])) > 0.25
        for: 3m
        labels: {severity: warning}
        annotations:
          summary: "The {{ $labels.job_name }} job of {{ $labels.daemon }} keeps failing."

  - name: flagfall-resources
    rules:
      # The share of its time by which the loop is late. A quantile would miss one long stall.
      - alert: FlagfallLoopLagging
        expr: rate(flagfall_loop_lag_seconds_sum[2m]) > 0.25
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The event loop of {{ $labels.daemon }} at {{ $labels.instance }} is lagging."

      - alert: FlagfallPoolWaits
        expr: |
          histogram_quantile(0.9, sum by (daemon, le) (rate(flagfall_pool_wait_seconds_bucket[5m]))) > 0.05
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.daemon }} is waiting for PostgreSQL connections."

      - alert: FlagfallDescriptorsLow
        expr: process_open_fds{job="flagfall"} / process_max_fds > 0.8
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.daemon }} at {{ $labels.instance }} has used 80% of its descriptors."

  - name: flagfall-driver-port
    rules:
      # Any usual renewal has happened by then. One copy that missed it is enough.
      - alert: FlagfallCertificateExpiring
        expr: min(flagfall_tls_certificate_expiry_seconds) - time() < 7 * 86400
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "The driver port's certificate ends within a week, or has ended."

      - alert: FlagfallDriverPortFilling
        expr: flagfall_driver_connections / flagfall_driver_connections_limit > 0.9
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The driver port of {{ $labels.instance }} has 90% of the connections that it takes."

      # Scanners fail a few handshakes on any public port, so a share alone would fire on a quiet night.
      - alert: FlagfallHandshakesFailing
        expr: |
          sum(rate(flagfall_tls_handshakes_total{outcome="failed"}[5m])) > 1
          and sum(rate(flagfall_tls_handshakes_total{outcome="failed"}[5m]))
            > 0.25 * sum(rate(flagfall_tls_handshakes_total[5m]))
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "A quarter of the TLS handshakes on the driver port fail."

  - name: flagfall-rides
    rules:
      - alert: FlagfallOutboxLagging
        expr: max(flagfall_outbox_lag_seconds) > 10
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "Offers and drivers' states are not reaching geo-svc."

      - alert: FlagfallDriversVanished
        expr: |
          max(flagfall_drivers_reporting) < max(flagfall_drivers_reporting offset 10m) / 2
          and max(flagfall_drivers_reporting offset 10m) >= 20
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "Half of the drivers have stopped reporting within ten minutes."

      - alert: FlagfallSlowMatching
        expr: |
          histogram_quantile(0.9, sum by (le) (rate(flagfall_time_to_match_seconds_bucket[15m]))) > 120
          and sum(increase(flagfall_time_to_match_seconds_count[15m])) >= 10
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "One rider in ten waits over two minutes for a driver."

      - alert: FlagfallSearchesExpiring
        expr: |
          sum(increase(flagfall_trip_steps_total{outcome="expired"}[15m])) >= 5
          and sum(increase(flagfall_trip_steps_total{outcome="expired"}[15m]))
            > 0.2 * sum(increase(flagfall_trip_steps_total{outcome="requested"}[15m]))
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "One booking in five finds no driver."

      - alert: FlagfallAlarmOpen
        expr: max(flagfall_alarms_open) > 0
        labels: {severity: critical}
        annotations:
          summary: "A rider or driver has raised an SOS."

      - alert: FlagfallEventsLagging
        expr: max(flagfall_event_lag_seconds) > 600
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "A webhook or Kafka has not taken an event for ten minutes."

      # The time of the last loss comes from PostgreSQL, so no restart or missed scrape hides one.
      - alert: FlagfallEventsLost
        expr: |
          time() - (max(flagfall_events_last_lost_timestamp_seconds) > 0) < 3600
          or sum(increase(flagfall_event_deliveries_total{outcome="lost"}[1h])) > 0
        labels: {severity: warning}
        annotations:
          summary: "Events were lost before a webhook or Kafka took them."

      - alert: FlagfallLocationFeedDropping
        expr: |
          time() - (max(flagfall_location_feed_last_lost_timestamp_seconds) > 0) < 900
          or sum(increase(flagfall_location_feed_dropped_total[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: "Fixes are not reaching Kafka's location topic."

      - alert: FlagfallTrailFixesDropped
        expr: sum(increase(flagfall_trail_fixes_dropped_total[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: "Fixes were left out of trips' trails."

  - name: flagfall-market
    rules:
      - alert: FlagfallPaymentsUnclaimed
        expr: max(flagfall_payments_unclaimed) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Some payers' money bought nothing, and is owed back."

      - alert: FlagfallVouchersLagging
        expr: max(flagfall_voucher_lag_seconds) > 30
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "Vouchers that were bought or voided are not reaching trip-svc."

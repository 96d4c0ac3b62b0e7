# A whole configuration. To add Flagfall to a Prometheus that you have, copy the rule file's line
# and the job, and keep the job's name: the alerts and the dashboard select by it.
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - alerts.yml

alerting:
  alertmanagers:
    - static_configs:
        - targets: []  # such as 127.0.0.1:9093

scrape_configs:
  - job_name: flagfall
    file_sd_configs:
      # `flagfall setup` writes it: [{"targets": ["127.0.0.1:8101"], "labels": {"daemon": "geo-svc"}}]
      - files: [/etc/flagfall/prometheus-targets.json]

rule_files: [../../../deploy/alerts.yml]
tests:
  - name: an alert lasts when another process takes over the reporting
    interval: 1m
    input_series:
      - {series: 'spile_pipeline_health{instance="a", pipeline="sales", health="failing"}', values: "1 1 1 stale"}
      - {series: 'spile_pipeline_health{instance="b", pipeline="sales", health="failing"}', values: "_ _ 1 1 1 1 1 0"}
      - {series: 'spile_pipeline_health{instance="b", pipeline="stock", health="fresh"}', values: "1x7"}
    alert_rule_test:
      - {eval_time: 4m, alertname: SpilePipelineFailing}
      - eval_time: 5m
        alertname: SpilePipelineFailing
        exp_alerts:
          - exp_labels: {pipeline: sales, severity: warning}
            exp_annotations: {summary: The last run of pipeline sales failed.}
      - {eval_time: 7m, alertname: SpilePipelineFailing}

  - name: silence, and tokens near their end
    interval: 1m
    input_series:
      - {series: 'spile_reports_installation{instance="a"}', values: "0x12"}
      - {series: 'spile_api_token_expiry_timestamp_seconds{token_id="1"}', values: "60x12"}
      - {series: 'spile_api_token_expiry_timestamp_seconds{token_id="2"}', values: "86400x12"}
      - {series: 'spile_api_token_expiry_timestamp_seconds{token_id="3"}', values: "864000x12"}
    alert_rule_test:
      - eval_time: 11m
        alertname: SpileNotReporting
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: "No process reports the pipelines, so their rules cannot fire."}
      - eval_time: 11m
        alertname: SpileTokenExpiring
        exp_alerts:
          - exp_labels: {token_id: "2", severity: warning}
            exp_annotations: {summary: API token 2 expires within three days.}

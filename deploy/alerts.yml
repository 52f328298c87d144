# Prometheus rules for Spile; see docs/monitoring.md. They expect a scrape job named spile.
# Each aggregates instance away, so that an alert lasts when another process takes over the reporting.
groups:
  - name: spile-pipelines
    rules:
      - alert: SpilePipelineFailing
        expr: max without (instance, pod, health) (spile_pipeline_health{health="failing"}) == 1
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "The last run of pipeline {{ $labels.pipeline }} failed."}
      - alert: SpilePipelineLate
        expr: max without (instance, pod, health) (spile_pipeline_health{health="late"}) == 1
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "A run of pipeline {{ $labels.pipeline }} is overdue."}
      - alert: SpilePipelineStalled
        expr: max without (instance, pod) (spile_pipeline_stalled) == 1
        labels: {severity: warning}
        annotations: {summary: "A run of pipeline {{ $labels.pipeline }} made no progress."}
      - alert: SpilePipelinePaused
        expr: max without (instance, pod) (spile_pipeline_paused) == 1
        labels: {severity: critical}
        annotations: {summary: "Pipeline {{ $labels.pipeline }} waits for a person."}
      - alert: SpileDeltaExpiring
        expr: max without (instance, pod) (spile_pipeline_delta_expiring) == 1
        labels: {severity: critical}
        annotations: {summary: "The source may soon delete changes that pipeline {{ $labels.pipeline }} has not read."}
      - alert: SpileConnectionPaused
        expr: max without (instance, pod) (spile_connection_paused) == 1
        labels: {severity: critical}
        annotations: {summary: "Connection {{ $labels.connection }} is paused."}
      - alert: SpileSAPSlow
        expr: histogram_quantile(0.9, sum without (instance, pod) (rate(spile_sap_call_duration_seconds_bucket[30m]))) > 120
        for: 30m
        labels: {severity: warning}
        annotations: {summary: "One call in ten through {{ $labels.connection }} takes over two minutes."}

  - name: spile-installation
    rules:
      - alert: SpileProcessDown
        expr: up{job="spile"} == 0
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.instance }} is down, has lost its database, or refuses the scrape's token."}
      - alert: SpileNotReporting
        expr: absent(spile_reports_installation == 1)
        for: 10m
        labels: {severity: critical}
        annotations: {summary: "No process reports the pipelines, so their rules cannot fire."}
      - alert: SpileNoWorkers
        expr: max without (instance, pod) (spile_worker_slots) == 0
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "No process executes runs."}
      - alert: SpileProcessLost
        expr: >-
          max without (instance, pod) (spile_processes{state="lost"})
          > max without (instance, pod) (spile_processes{state="lost"} offset 15m)
        for: 2m
        labels: {severity: warning}
        annotations: {summary: "A process with the role {{ $labels.process_role }} fell silent without shutting down."}
      - alert: SpileQueueBackedUp
        expr: max without (instance, pod) (spile_queue_oldest_ready_seconds) > 900
        labels: {severity: warning}
        annotations: {summary: "A run has waited over 15 minutes for a free slot."}
      - alert: SpileTokenExpiring
        expr: max without (instance, pod) (spile_api_token_expiry_timestamp_seconds) - time() < 3 * 86400 > 0
        labels: {severity: warning}
        annotations: {summary: "API token {{ $labels.token_id }} expires within three days."}
      - alert: SpileAlertsNotSent
        expr: max without (instance, pod) (spile_alert_channel_failing) == 1
        for: 15m
        labels: {severity: warning}
        annotations: {summary: "Channel {{ $labels.channel }} takes no alerts."}

# Prometheus reads this file as it is. The chart's prometheusRule.enabled puts it into a PrometheusRule.
groups:
  - name: tercet
    rules:
      - alert: TercetDown
        expr: absent(tercet_shards_led)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No replica of Tercet is being scraped.
      - alert: TercetShardsWithoutLeader
        expr: sum by (namespace) (tercet_shards_led) < 64
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Only {{ $value }} of 64 shards have a leader, so some applications are not compared or synced.
      - alert: TercetClusterUnreachable
        expr: min by (server) (argocd_cluster_connection_status) == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Tercet cannot reach {{ $labels.server }}.
      - alert: TercetQueueBacklog
        expr: tercet_queue_depth > 100
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} applications wait for one replica. Give it more CPU, or add a replica."
      - alert: TercetGitFetchFailing
        expr: sum by (repo) (increase(argocd_git_fetch_fail_total[10m])) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Fetches from {{ $labels.repo }} keep failing.
      - alert: TercetNotificationsFailing
        expr: sum by (service) (increase(argocd_notifications_deliveries_total{succeeded="false"}[15m])) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Notifications to {{ $labels.service }} keep failing.

  # Each leaves out the replica's labels, so that an alert goes on when its application changes hands.
  - name: tercet-applications
    rules:
      - alert: TercetApplicationDegraded
        expr: max by (namespace, name) (argocd_app_info{health_status="Degraded"})
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.name }} is Degraded. Run: tercet why {{ $labels.name }}"
      - alert: TercetApplicationNotCompared
        expr: >-
          max by (namespace, name) (argocd_app_info{sync_status="Unknown"})
          unless on (namespace, name) tercet_app_held{reason="paused"}
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.name }} cannot be compared. Run: tercet why {{ $labels.name }}"
      - alert: TercetApplicationOutOfSync
        expr: >-
          max by (namespace, name) (argocd_app_info{sync_status="OutOfSync", autosync_enabled="true"})
          unless on (namespace, name) tercet_app_held
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.name }} stays OutOfSync in spite of automated sync. Run: tercet why {{ $labels.name }}"
      - alert: TercetSyncFailed
        # A series begins with its first failure, which increase() does not see.
        expr: >-
          sum by (namespace, name) (
            increase(argocd_app_sync_total{phase=~"Failed|Error", dry_run="false"}[10m]) > 0
            or (
              argocd_app_sync_total{phase=~"Failed|Error", dry_run="false"}
              unless max_over_time(argocd_app_sync_total[10m] offset 10m)
            )
          )
        labels: {severity: warning}
        annotations:
          summary: "A sync of {{ $labels.name }} has failed. Run: tercet why {{ $labels.name }}"
      - alert: TercetApplicationSetFailing
        expr: max by (namespace, name) (argocd_appset_info{resource_update_status!~"ApplicationSetUpToDate|Unknown"})
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The Applications of the set {{ $labels.name }} are not up to date.
      - alert: TercetApplicationHeld
        expr: max by (namespace, name, reason) (tercet_app_held)
        for: 1d
        labels: {severity: info}
        annotations:
          summary: "{{ $labels.name }} has been {{ $labels.reason }} for a day."
      - alert: TercetFieldConflict
        expr: max by (namespace, name) (tercet_field_conflicts)
        for: 1h
        labels: {severity: info}
        annotations:
          summary: "Git and another manager both set a field of {{ $labels.name }}. Run: tercet why {{ $labels.name }}"

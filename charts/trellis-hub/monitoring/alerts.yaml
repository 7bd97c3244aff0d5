# A plain Prometheus rule file. The value prometheusRule.enabled puts it into a PrometheusRule.
# The fleet's gauges move with the leader. last_over_time bridges an election, so that no alert resolves and starts again.
groups:
  - name: trellis-hub
    rules:
      - alert: TrellisHubDown
        expr: absent(trellis_shoots)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No Trellis hub reports on the fleet.
          description: >-
            No replica leads, or Prometheus cannot scrape the one that does. Without a hub, releases keep running,
            but nothing is rolled out, repaired or revoked. Run `kubectl get pods -n trellis-system` and `trellis doctor`.
          runbook: docs/monitoring.md#trellishubdown

      - alert: TrellisShardsUnserved
        expr: 64 - sum(trellis_owned_shards) > 0
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: A part of the fleet has no replica of the hub.
          description: >-
            Shards without a replica that Prometheus can see: {{ $value }} of 64. Their shoots get no repairs,
            and their status is stale. Run `kubectl get pods,leases -n trellis-system`.
          runbook: docs/monitoring.md#trellisshardsunserved

      - alert: TrellisOnboardingDown
        expr: max(trellis_onboarding_up) == 0 and max(trellis_leader) == 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The hub cannot work with the onboarding cluster.
          description: Tenants' claims and orders are not served. Work on the platform goes on. Run `trellis doctor`.
          runbook: docs/monitoring.md#trellisonboardingdown

      - alert: TrellisAuditLogFailing
        expr: sum(increase(trellis_audit_write_failures_total[5m])) > 0
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: The hub cannot write its audit log.
          description: >-
            No access is granted or renewed until it can. For the cause, run
            `kubectl logs -n trellis-system -l app.kubernetes.io/name=trellis-hub`.
          runbook: docs/monitoring.md#trellisauditlogfailing

  - name: trellis-shoots
    rules:
      - alert: TrellisShootsNotReady
        # Shoots that have yet to join are left out.
        expr: >-
          max by (reason) (last_over_time(trellis_shoots_not_ready{reason!~"Connecting|AwaitingJoin|NotJoined|JoinTokenExpired|WaitingForControlPlane"}[3m])) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The hub cannot use some shoots.
          description: >-
            Shoots that are not ready with the reason {{ $labels.reason }}: {{ $value }}.
            Run `trellis status -A` for their names, and `trellis why SHOOT` for each.
          runbook: docs/monitoring.md#trellisshootsnotready

      - alert: TrellisFleetUnreachable
        expr: >-
          max(last_over_time(trellis_shoots_not_ready{reason="Unreachable"}[3m]))
          > clamp_min(sum(max by (state, connection) (last_over_time(trellis_shoots[3m]))) / 2, 2)
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: More than half of the shoots are unreachable.
          description: >-
            {{ $value }} shoots are unreachable at once, so suspect the hub's network or its gateway. Run `trellis doctor`.
          runbook: docs/monitoring.md#trellisfleetunreachable

      - alert: TrellisDeletionStuck
        expr: max by (kind) (last_over_time(trellis_oldest_deletion_age_seconds[3m])) > 3600
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: A deletion has not finished in an hour.
          description: >-
            An object of the kind {{ $labels.kind }} is held by a finalizer. Its Ready condition names what it waits for.
            Run `trellis doctor`.
          runbook: docs/monitoring.md#trellisdeletionstuck

  - name: trellis-installs
    rules:
      - alert: TrellisRolloutFailed
        expr: max by (reason) (last_over_time(trellis_installs_failed{reason=~"Halted|RolledBack|RollbackHalted"}[3m])) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: A rollout has failed.
          description: >-
            Installs whose latest run has ended as {{ $labels.reason }}: {{ $value }}.
            Run `trellis status -A` for their names, and `trellis rollout status NAME` for each.
          runbook: docs/monitoring.md#trellisrolloutfailed

      - alert: TrellisInstallFailed
        # ShootsFailed counts only if no failed release explains it, as with a conflict between two registrations.
        expr: >-
          max by (reason) (last_over_time(trellis_installs_failed{reason!~"Halted|RolledBack|RollbackHalted|Undone|ShootsFailed|ShootsReadOnly"}[3m])) > 0
          or (
            max by (reason) (last_over_time(trellis_installs_failed{reason="ShootsFailed"}[3m])) > 0
            unless on () max(last_over_time(trellis_releases{state="Failed"}[3m])) > 0
          )
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: An install cannot be rolled out.
          description: >-
            Installs that have failed with the reason {{ $labels.reason }}: {{ $value }}. Run `trellis status -A`.
          runbook: docs/monitoring.md#trellisinstallfailed

      - alert: TrellisReleasesFailed
        expr: max by (reason) (last_over_time(trellis_releases_failed[3m])) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Releases on shoots have failed.
          description: >-
            Releases that have failed with the reason {{ $labels.reason }}: {{ $value }}.
            Run `trellis status -A` for their shoots, and `trellis why SHOOT` for each.
          runbook: docs/monitoring.md#trellisreleasesfailed

      - alert: TrellisChangeWaiting
        expr: >-
          max(last_over_time(trellis_removals_waiting[3m])) > 0
          or max(last_over_time(trellis_rollouts_waiting{reason=~"AwaitingApproval|NoHealthySuccess"}[3m])) > 0
        for: 1d
        labels: {severity: info}
        annotations:
          summary: A change has waited a day for a person.
          description: >-
            A wave or a removal awaits approval, or a wave has no healthy shoot to prove a change.
            Run `trellis status -A`, which gives the command to go on.
          runbook: docs/monitoring.md#trellischangewaiting

      - alert: TrellisDriftNotRepaired
        # Drift during a hold is what the hold is for.
        expr: max(last_over_time(trellis_releases_drifted{reason="ReportOnly"}[3m])) > 0
        for: 1h
        labels: {severity: info}
        annotations:
          summary: Releases have drifted, and are only reported.
          description: >-
            Releases that differ from what was installed: {{ $value }}. Run `trellis status -A` for what has changed.
          runbook: docs/monitoring.md#trellisdriftnotrepaired

  - name: trellis-access
    rules:
      - alert: TrellisAccessNotRevoked
        expr: max(last_over_time(trellis_access_revocations_pending[3m])) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Access that has ended is still in a shoot.
          description: >-
            AccessRequests that have expired or were deleted, and whose rights the hub could not remove: {{ $value }}.
            Run `trellis access --list -A`.
          runbook: docs/monitoring.md#trellisaccessnotrevoked

      - alert: TrellisTokenRenewalFailing
        expr: max(last_over_time(trellis_access_renewals_failing[3m])) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The hub cannot renew tokens.
          description: >-
            Kubeconfigs that stop working when their present token ends: {{ $value }}.
            Run `kubectl get accessrequests -A -o wide`.
          runbook: docs/monitoring.md#trellistokenrenewalfailing

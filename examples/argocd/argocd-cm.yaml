# Health checks for Trellis's kinds. Merge them into Argo CD's ConfigMap:
#
#   kubectl patch configmap argocd-cm -n argocd --patch-file argocd-cm.yaml
#
# Each kind has a key of its own, since a wildcard would replace the key resource.customizations.
apiVersion: v1
kind: ConfigMap
metadata:
  name: argocd-cm
  labels:
    app.kubernetes.io/name: argocd-cm
    app.kubernetes.io/part-of: argocd
data:
  resource.customizations.health.fleet.trellis.dev_Shoot: &check |
    -- Trellis's kinds follow kstatus. This needs none of Lua's optional libraries.
    local status = obj.status or {}
    local holds, ready = {}, nil
    for _, condition in ipairs(status.conditions or {}) do
      if condition.status == "True" then
        holds[condition.type] = condition
      end
      if condition.type == "Ready" then
        ready = condition
      end
    end

    local function because(health, condition)
      if condition.message == nil or condition.message == "" then
        return {status = health, message = condition.reason}
      end
      return {status = health, message = condition.reason .. ": " .. condition.message}
    end

    local awaitsPerson = {Paused = true, ShootPaused = true, RolloutPaused = true, AwaitingApproval = true}

    if obj.metadata.deletionTimestamp ~= nil then
      return {status = "Progressing", message = "Pending deletion"}
    elseif ready == nil or status.observedGeneration ~= obj.metadata.generation then
      return {status = "Progressing", message = "Waiting for Trellis to report on the current spec"}
    elseif holds.Stalled then
      return because("Degraded", holds.Stalled)
    elseif holds.Paused then
      return because("Suspended", holds.Paused)
    elseif holds.Ready and not holds.Reconciling then
      return because("Healthy", ready)
    end
    local cause = holds.Reconciling or ready
    return because(awaitsPerson[cause.reason] and "Suspended" or "Progressing", cause)
  resource.customizations.health.bosh.trellis.dev_AZ: *check
  resource.customizations.health.bosh.trellis.dev_BaseImage: *check
  resource.customizations.health.bosh.trellis.dev_Compilation: *check
  resource.customizations.health.bosh.trellis.dev_Deployment: *check
  resource.customizations.health.bosh.trellis.dev_Director: *check
  resource.customizations.health.bosh.trellis.dev_Extension: *check
  resource.customizations.health.bosh.trellis.dev_Network: *check
  resource.customizations.health.bosh.trellis.dev_Release: *check
  resource.customizations.health.bosh.trellis.dev_Team: *check
  resource.customizations.health.extensions.trellis.dev_BackupBucket: *check
  resource.customizations.health.extensions.trellis.dev_BackupEntry: *check
  resource.customizations.health.extensions.trellis.dev_Extension: *check
  resource.customizations.health.fleet.trellis.dev_AccessClaim: *check
  resource.customizations.health.fleet.trellis.dev_AccessRequest: *check
  resource.customizations.health.fleet.trellis.dev_BlueprintInstance: *check
  resource.customizations.health.fleet.trellis.dev_ShootBinding: *check
  resource.customizations.health.fleet.trellis.dev_ShootClaim: *check
  resource.customizations.health.fleet.trellis.dev_ShootClass: *check
  resource.customizations.health.infrastructure.trellis.dev_BareMetalCluster: *check
  resource.customizations.health.infrastructure.trellis.dev_BareMetalMachine: *check
  resource.customizations.health.install.trellis.dev_BackupBucket: *check
  resource.customizations.health.install.trellis.dev_BackupEntry: *check
  resource.customizations.health.install.trellis.dev_ControllerDeployment: *check
  resource.customizations.health.install.trellis.dev_ControllerInstallation: *check
  resource.customizations.health.install.trellis.dev_ControllerRegistration: *check
  resource.customizations.health.install.trellis.dev_Plan: *check
  resource.customizations.health.services.trellis.dev_Crossplane: *check
  resource.customizations.health.services.trellis.dev_CrossplaneInstance: *check
  resource.customizations.health.services.trellis.dev_ProviderConfig: *check

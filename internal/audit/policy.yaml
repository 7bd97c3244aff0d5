# The source is internal/audit/policy.yaml, which `make generate` copies into the hub's chart.
# Defaults are spelt out, so that `trellis init` finds no difference in what it has written.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: trellis-requester
spec:
  failurePolicy: Fail
  matchConstraints:
    matchPolicy: Equivalent
    namespaceSelector: {}
    objectSelector: {}
    resourceRules:
      - apiGroups: [fleet.trellis.dev, install.trellis.dev, services.trellis.dev]
        apiVersions: ["*"]
        operations: [CREATE, UPDATE]
        resources: [accessrequests, accessclaims, shoots, shootclasses, controllerregistrations, controllerinstallations, providerconfigs]
        scope: "*"
  matchConditions:
    - name: annotated
      expression: has(object.metadata.annotations)
  variables:
    - name: is
      expression: object.metadata.annotations
    - name: was
      expression: "oldObject != null && has(oldObject.metadata.annotations) ? oldObject.metadata.annotations : {}"
    - name: mark
      expression: variables.is[?'trellis.dev/audit'].orValue('')
    - name: oldMark
      expression: variables.was[?'trellis.dev/audit'].orValue('')
    # The hub is whoever may write status. No role for people allows that.
    - name: byHub
      expression: >-
        authorizer.group(request.resource.group).resource(request.resource.resource).subresource('status')
        .namespace(object.metadata.?namespace.orValue('')).check('patch').allowed()
    # A restored object may have any name in it. The hub records those as not verified.
    - name: restored
      expression: variables.mark != '' && !variables.mark.startsWith(object.metadata.uid)
    # So taking the sign of a restore away counts as writing each name anew.
    - name: anew
      expression: oldObject == null || variables.oldMark != '' && !variables.oldMark.startsWith(object.metadata.uid) && !variables.byHub
    # Of the names that this write vouches for, those that are not the caller's.
    - name: falseNames
      expression: >-
        variables.restored ? [] : variables.is.filter(key,
          key == 'trellis.dev/requester' && request.resource.resource.startsWith('access') ?
            variables.is[key] != request.userInfo.username &&
            (variables.anew || variables.was[?key].orValue('') != variables.is[key] || object.spec != oldObject.spec) :
          key.startsWith('requester.') && key.contains('trellis.dev/') &&
            variables.is[key].split('\n')[0] != request.userInfo.username &&
            (variables.anew || variables.was[?key].orValue('') != variables.is[key] ||
              variables.was[?key.substring(10)].orValue('') != variables.is[?key.substring(10)].orValue('') &&
              variables.is[key] == variables.is[key].split('\n')[0] + '\n' + variables.is[?key.substring(10)].orValue('')))
  validations:
    - expression: size(variables.falseNames) == 0
      reason: Forbidden
      message: a requester annotation names somebody else; give your own user name, or remove it
      messageExpression: >-
        'the annotation ' + variables.falseNames[0] + ' names somebody else, and you are ' +
        request.userInfo.username + '; give your own name there, or remove it'
    - expression: variables.mark == '' || variables.mark == variables.oldMark || variables.restored || variables.byHub
      reason: Forbidden
      message: only the hub writes the annotation trellis.dev/audit; leave it as it is, or remove it
    - expression: >-
        !('fleet.trellis.dev/claim-requester' in variables.is) || variables.restored ||
        !variables.anew && object.spec == oldObject.spec &&
        variables.was[?'fleet.trellis.dev/claim-requester'].orValue('') == variables.is['fleet.trellis.dev/claim-requester'] ||
        variables.byHub
      reason: Forbidden
      message: only the hub asks in a tenant's name; change the AccessClaim, or remove the annotation fleet.trellis.dev/claim-requester
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: trellis-requester
spec:
  policyName: trellis-requester
  validationActions: [Deny]

package localkms

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

type operation func(*request) (any, *apiError)

// Sign, CreateKey and GetParametersForImport do their slow work outside the lock.
var operations = map[string]operation{
	"Sign":                   sign,
	"CreateKey":              createKey,
	"GetParametersForImport": getParametersForImport,
	"ImportKeyMaterial":      locked(importKeyMaterial),
	"ReplicateKey":           locked(replicateKey),
	"GetPublicKey":           locked(getPublicKey),
	"DescribeKey":            locked(describeKey),
	"ListKeys":               locked(listKeys),
	"UpdateKeyDescription":   locked(updateKeyDescription),
	"GetKeyPolicy":           locked(getKeyPolicy),
	"PutKeyPolicy":           locked(putKeyPolicy),
	"TagResource":            locked(tagResource),
	"UntagResource":          locked(untagResource),
	"ListResourceTags":       locked(listResourceTags),
	"EnableKey":              locked(moveTo(StateEnabled)),
	"DisableKey":             locked(moveTo(StateDisabled)),
	"ScheduleKeyDeletion":    locked(scheduleKeyDeletion),
	"CancelKeyDeletion":      locked(cancelKeyDeletion),
	"CreateAlias":            locked(createAlias),
	"UpdateAlias":            locked(updateAlias),
	"DeleteAlias":            locked(deleteAlias),
	"ListAliases":            locked(listAliases),
}

func locked(op operation) operation {
	return func(r *request) (any, *apiError) {
		r.server.mu.Lock()
		defer r.server.mu.Unlock()
		return op(r)
	}
}

func (r *request) enabledKey() (*Key, *apiError) {
	key, err := r.useKey()
	if err != nil {
		return nil, err
	}
	return key, key.unusable()
}

func sign(r *request) (any, *apiError) {
	r.server.mu.Lock()
	key, err := r.enabledKey()
	r.server.mu.Unlock()
	if err != nil {
		return nil, err
	}
	signature, err := key.material.sign(r.SigningAlgorithm, cmp.Or(r.MessageType, "RAW"), r.Message)
	if err != nil {
		return nil, err
	}
	if r.DryRun {
		return nil, refuse(DryRunOperation, "The request would have succeeded, but the DryRun option is set.")
	}
	if r.faults.corruptSignature() {
		// The last byte, so that an ECDSA signature is still well-formed DER.
		signature[len(signature)-1] ^= 1
	}
	return object{"KeyId": key.ARN, "Signature": signature, "SigningAlgorithm": r.SigningAlgorithm}, nil
}

// getPublicKey answers for a key that is disabled or has lost its material, as AWS's table of key states has it.
func getPublicKey(r *request) (any, *apiError) {
	key, err := r.useKey()
	if err != nil {
		return nil, err
	}
	isShown := key.info.State == StateDisabled || key.info.State == StatePendingImport && key.material.spki != nil
	if err := key.unusable(); err != nil && (!isShown || r.faults.hideDisabledKeys()) {
		return nil, err
	}
	if key.material.spec == Symmetric {
		return nil, refuse(Unsupported, "%s is symmetric and has no public key", key.ARN)
	}
	reply := key.material.describe()
	reply["KeyId"], reply["PublicKey"] = key.ARN, key.material.spki
	return reply, nil
}

func describeKey(r *request) (any, *apiError) {
	key, err := r.useKey()
	if err != nil {
		return nil, err
	}
	return object{"KeyMetadata": key.metadata()}, nil
}

func (k *Key) metadata() object {
	fields := k.material.describe()
	maps.Copy(fields, object{
		"KeyId": k.ID, "Arn": k.ARN, "AWSAccountId": k.home.account, "CreationDate": k.created.Unix(),
		"Description": k.info.Description, "KeyState": k.info.State, "Enabled": k.info.State == StateEnabled,
		"KeyManager": "CUSTOMER", "Origin": "AWS_KMS", "MultiRegion": k.family != nil,
	})
	if k.isExternal {
		fields["Origin"] = external
	}
	if !k.info.DeletionDate.IsZero() {
		fields["DeletionDate"] = k.info.DeletionDate.Unix()
	}
	if k.family != nil {
		fields["MultiRegionConfiguration"] = k.family.configuration(k)
	}
	if k.info.State == StatePendingReplicaDeletion {
		fields["PendingDeletionWindowInDays"] = k.info.PendingWindowInDays
	}
	return fields
}

// newKeySettings checks what CreateKey and ReplicateKey share: a new key's settings, and the rights to make it there.
func (r *request) newKeySettings(home scope, usage string) (KeyInfo, *apiError) {
	authorize := func(operation, resource string) *apiError {
		return r.caller.authorize(attempt{action: "kms:" + operation, resource: resource, context: map[string][]string{keyUsage: {usage}}})
	}
	var settings KeyInfo
	var badTags, badPolicy, mayNotTag *apiError
	if r.Description != nil {
		settings.Description = *r.Description
	}
	settings.Tags, badTags = withTags(nil, r.Tags)
	if r.Policy != nil {
		settings.Policy, badPolicy = acceptPolicy(*r.Policy, r.BypassPolicyLockoutSafetyCheck)
		// A key policy that leaves the decision to IAM locks out a caller whom IAM does not allow to change it.
		if !r.BypassPolicyLockoutSafetyCheck && !strings.Contains(*r.Policy, r.caller.arn) && authorize("PutKeyPolicy", home.arn("key/new")) != nil {
			badPolicy = cmp.Or(badPolicy, errLockedOut)
		}
	}
	if len(r.Tags) > 0 {
		mayNotTag = authorize("TagResource", anyResource)
	}
	return settings, cmp.Or(authorize("CreateKey", anyResource), mayNotTag, badTags, badPolicy, checkDescription(settings.Description))
}

func createKey(r *request) (any, *apiError) {
	options := KeyOptions{
		Spec: cmp.Or(r.KeySpec, r.CustomerMasterKeySpec, Symmetric), Usage: cmp.Or(r.KeyUsage, EncryptDecrypt),
		Region: r.scope.region, Account: r.scope.account, MultiRegion: r.MultiRegion, isExternal: r.Origin == external,
	}
	settings, err := r.newKeySettings(r.scope, options.Usage)
	if !hasOlderName(r.CustomerMasterKeySpec) || r.CustomerMasterKeySpec != "" && r.KeySpec != "" {
		err = cmp.Or(err, refuse(Validation, "give this key spec in KeySpec alone"))
	}
	if r.MultiRegion {
		err = cmp.Or(err, r.caller.authorize(attempt{
			action: "iam:CreateServiceLinkedRole", context: map[string][]string{"iam:AWSServiceName": {"mrk.kms.amazonaws.com"}},
			resource: iamARN(r.scope.account, "role", "aws-service-role/mrk.kms.amazonaws.com/AWSServiceRoleForKeyManagementServiceMultiRegionKeys"),
		}))
	}
	if err != nil {
		return nil, err
	}
	key, err := r.server.createKey(options, settings, r.faults.visibleFrom())
	if err != nil {
		return nil, err
	}
	var reply object
	key.locked(func() { reply = object{"KeyMetadata": key.metadata()} })
	return reply, nil
}

func listKeys(r *request) (any, *apiError) {
	if err := r.authorize(r.operation, anyResource); err != nil {
		return nil, err
	}
	var keys []object
	for _, key := range r.server.keys {
		if key.home == r.scope && visible(key.visibleFrom) {
			keys = append(keys, object{"KeyId": key.ID, "KeyArn": key.ARN})
		}
	}
	return page(r, "Keys", keys, 100, 1000)
}

func updateKeyDescription(r *request) (any, *apiError) {
	if r.Description == nil {
		return nil, refuse(Validation, "Description is required")
	}
	key, err := r.changeKey(r.KeyID)
	if err = cmp.Or(checkDescription(*r.Description), err); err != nil {
		return nil, err
	}
	key.info.Description = *r.Description
	return nil, nil
}

func (r *request) policyKey() (*Key, *apiError) {
	if r.PolicyName != "" && r.PolicyName != "default" {
		return nil, refuse(NotFound, "the only policy name is default")
	}
	return r.manageKey(r.KeyID)
}

func getKeyPolicy(r *request) (any, *apiError) {
	key, err := r.policyKey()
	if err != nil {
		return nil, err
	}
	return object{"Policy": key.info.Policy, "PolicyName": "default"}, nil
}

func putKeyPolicy(r *request) (any, *apiError) {
	if r.Policy == nil {
		return nil, refuse(Validation, "Policy is required")
	}
	key, err := r.policyKey()
	policy, badPolicy := acceptPolicy(*r.Policy, r.BypassPolicyLockoutSafetyCheck)
	if err = cmp.Or(err, badPolicy); err != nil {
		return nil, err
	}
	key.info.Policy = policy
	return nil, nil
}

func tagResource(r *request) (any, *apiError) {
	key, err := r.changeKey(r.KeyID)
	if err != nil {
		return nil, err
	}
	tags, err := withTags(key.info.Tags, r.Tags)
	if err != nil {
		return nil, err
	}
	key.info.Tags = tags
	return nil, nil
}

func untagResource(r *request) (any, *apiError) {
	key, err := r.changeKey(r.KeyID)
	if err != nil {
		return nil, err
	}
	for _, name := range r.TagKeys {
		delete(key.info.Tags, name)
	}
	return nil, nil
}

func listResourceTags(r *request) (any, *apiError) {
	key, err := r.manageKey(r.KeyID)
	if err != nil {
		return nil, err
	}
	if r.faults.hideTags() {
		return object{"Tags": []object{}, "Truncated": false}, nil
	}
	return page(r, "Tags", key.tagList(), maxTagsPerKey, maxTagsPerKey)
}

func (k *Key) tagList() (tags []object) {
	for _, name := range slices.Sorted(maps.Keys(k.info.Tags)) {
		tags = append(tags, object{"TagKey": name, "TagValue": k.info.Tags[name]})
	}
	return tags
}

func moveTo(state string) operation {
	return func(r *request) (any, *apiError) {
		key, err := r.changeKey(r.KeyID)
		if err == nil && key.info.State == StatePendingImport {
			err = key.unusable()
		}
		if err == nil {
			key.setState(state)
		}
		return nil, err
	}
}

func scheduleKeyDeletion(r *request) (any, *apiError) {
	days := defaultPendingWindowInDays
	if r.PendingWindowInDays != nil {
		days = *r.PendingWindowInDays
	}
	if days < minPendingWindow || days > maxPendingWindow {
		return nil, refuse(Validation, "PendingWindowInDays must be between %d and %d", minPendingWindow, maxPendingWindow)
	}
	key, err := r.changeKey(r.KeyID)
	if err != nil {
		return nil, err
	}
	key.scheduleDeletion(days)
	reply := object{"KeyId": key.ARN, "KeyState": key.info.State, "PendingWindowInDays": days}
	if key.info.State == StatePendingDeletion {
		reply["DeletionDate"] = key.info.DeletionDate.Unix()
	}
	return reply, nil
}

func cancelKeyDeletion(r *request) (any, *apiError) {
	key, err := r.manageKey(r.KeyID)
	if err != nil {
		return nil, err
	}
	if !key.awaitsDeletion() {
		return nil, refuse(InvalidState, "%s is not pending deletion.", key.ARN)
	}
	key.setState(StateDisabled)
	return object{"KeyId": key.ARN}, nil
}

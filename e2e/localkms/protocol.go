package localkms

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"time"
)

const kmsContentType = "application/x-amz-json-1.1"

type object = map[string]any

// parameters are those of all KMS operations together.
type parameters struct {
	KeyID                          string `json:"KeyId"`
	TargetKeyID                    string `json:"TargetKeyId"`
	AliasName                      string
	Message                        []byte
	MessageType, SigningAlgorithm  string
	KeySpec, CustomerMasterKeySpec string
	KeyUsage                       string
	Description, Policy            *string
	PolicyName                     string
	BypassPolicyLockoutSafetyCheck bool
	Tags                           []tag
	TagKeys                        []string
	PendingWindowInDays, Limit     *int
	Marker, ReplicaRegion          string
	MultiRegion, DryRun            bool
	importParameters
}

// A request is one authenticated KMS call.
type request struct {
	parameters
	server    *Server
	operation string
	caller    Identity
	scope     scope
	faults    faults
}

func (s *Server) kmsExchange(r *http.Request, body []byte) exchange {
	name, isKMS := strings.CutPrefix(r.Header.Get("X-Amz-Target"), "TrentService.")
	caller, region, refusal := s.authenticate(r, body, "kms")
	req := &request{server: s, operation: name, caller: caller, scope: scope{region: region, account: caller.Account}}
	operation, known := operations[name]
	if !isKMS || !known || r.Method != http.MethodPost || r.Header.Get("Content-Type") != kmsContentType {
		refusal = cmp.Or(refusal, refuse("UnknownOperationException", "the local KMS does not serve %q in this form", name))
	}
	if err := json.Unmarshal(body, &req.parameters); err != nil {
		refusal = cmp.Or(refusal, refuse("SerializationException", "%v", err))
	}

	call := Call{Operation: name, Caller: caller.Name, Region: region, KeyID: cmp.Or(req.KeyID, req.TargetKeyID), Alias: req.AliasName, Body: string(body), DryRun: req.DryRun}
	if key := s.Key(req.scope.expand(cmp.Or(call.KeyID, call.Alias))); key != nil {
		call.KeyARN = key.ARN
	}
	return exchange{call: call, refusal: refusal, reply: replyInJSON, perform: func(active faults) (any, *apiError) {
		req.faults = active
		return operation(req)
	}}
}

func replyInJSON(w http.ResponseWriter, result any, failure *apiError) {
	w.Header().Set("Content-Type", kmsContentType)
	if failure != nil {
		w.WriteHeader(failure.status())
		result = object{"__type": failure.code, "message": failure.message}
	}
	if result != nil {
		_ = json.NewEncoder(w).Encode(result) // fails only if the client has left
	}
}

// useKey finds a key for the operations that take any of its names and cross accounts.
func (r *request) useKey() (*Key, *apiError) {
	key, err := r.resolve(r.KeyID)
	if err != nil {
		return nil, err
	}
	if key.home.account != r.scope.account && !slices.Contains(key.sharedWith, r.scope.account) {
		return nil, r.caller.denied("kms:"+r.operation, key.ARN)
	}
	return key, r.authorizeOnKey(key)
}

// manageKey finds a key for the operations that take no alias and stay in one account.
func (r *request) manageKey(name string) (*Key, *apiError) {
	if strings.Contains(name, "alias/") {
		return nil, refuse(InvalidARN, "%s does not take an alias", r.operation)
	}
	key, err := r.resolve(name)
	if err != nil {
		return nil, err
	}
	if key.home.account != r.scope.account {
		return nil, r.caller.denied("kms:"+r.operation, key.ARN)
	}
	return key, r.authorizeOnKey(key)
}

// changeKey is manageKey for the operations that a key pending deletion refuses.
func (r *request) changeKey(name string) (*Key, *apiError) {
	key, err := r.manageKey(name)
	if err == nil && key.awaitsDeletion() {
		return nil, refuse(InvalidState, "%s is pending deletion.", key.ARN)
	}
	return key, err
}

func (r *request) resolve(name string) (*Key, *apiError) {
	if name == "" {
		return nil, refuse(Validation, "the request names no key")
	}
	arn := r.scope.expand(name)
	parts := strings.SplitN(arn, ":", 6)
	if len(parts) != 6 || parts[2] != "kms" {
		return nil, refuse(InvalidARN, "%q is not the ARN of a key or an alias", name)
	}
	if parts[3] != r.scope.region {
		return nil, refuse(NotFound, "Invalid arn %s", parts[3])
	}
	key := r.server.keysByARN[arn]
	if a, exists := r.server.aliases[arn]; exists && visible(a.visibleFrom) {
		key = a.target
	}
	if key == nil || !visible(key.visibleFrom) {
		// AWS does not tell another account whether a key exists.
		if parts[4] != r.scope.account && strings.HasPrefix(parts[5], "key/") {
			return nil, r.caller.denied("kms:"+r.operation, arn)
		}
		return nil, refuse(NotFound, "%s is not found.", arn)
	}
	return key, nil
}

func (r *request) authorize(operation, resource string) *apiError {
	return r.caller.authorize(attempt{action: "kms:" + operation, resource: resource})
}

func (r *request) authorizeOnKey(key *Key) *apiError {
	context := map[string][]string{keyUsage: {key.info.Usage}}
	if r.caller.policy != nil { // finding a key's aliases takes a scan of them all
		context[resourceAliases] = key.aliasNames()
	}
	context["kms:KeyOrigin"] = []string{"AWS_KMS"}
	if key.isExternal {
		context["kms:KeyOrigin"] = []string{external}
	}
	for name, value := range key.info.Tags {
		context["aws:ResourceTag/"+name] = []string{value}
	}
	if strings.Contains(r.KeyID, "alias/") {
		context["kms:RequestAlias"] = []string{r.KeyID[strings.Index(r.KeyID, "alias/"):]}
	}
	if r.ReplicaRegion != "" {
		context["kms:ReplicaRegion"] = []string{r.ReplicaRegion}
	}
	asked := attempt{action: "kms:" + r.operation, resource: key.ARN, context: context}
	if key.enforced != nil && !key.enforced.allowsOnResource(asked, r.caller) {
		return r.caller.denied(asked.action, key.ARN)
	}
	return r.caller.authorize(asked)
}

func visible(from time.Time) bool { return !time.Now().Before(from) }

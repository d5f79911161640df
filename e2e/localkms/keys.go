package localkms

import (
	"cmp"
	"crypto"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// Key states.
const (
	StateEnabled         = "Enabled"
	StateDisabled        = "Disabled"
	StatePendingDeletion = "PendingDeletion"
	// StatePendingReplicaDeletion is that of a multi-Region primary that waits for its replicas to go.
	StatePendingReplicaDeletion = "PendingReplicaDeletion"
	StateCreating               = "Creating"
	StatePendingImport          = "PendingImport"
	StateUnavailable            = "Unavailable"
)

const defaultPendingWindowInDays = 30

// KeyOptions describe a key to make. The zero value is a P-256 signing key in the default account and region.
type KeyOptions struct {
	Spec, Usage     string
	Region, Account string
	Alias           string
	Description     string
	Tags            map[string]string
	// ID is for restoring a single-Region key that stored objects name.
	ID string
	// Material is imported in place of a new key pair, and decides Spec.
	Material    crypto.Signer
	MultiRegion bool
	// ReplicaRegions implies MultiRegion. Each replica gets Alias, and nothing else.
	ReplicaRegions []string
	// isExternal makes it empty, for ImportKeyMaterial.
	isExternal bool
}

// Key is a KMS key. Its methods act as an administrator would, behind the back of the code under
// test: they are not recorded, and no fault applies to them.
type Key struct {
	ID, ARN string

	server     *Server
	enforced   *policy
	home       scope
	created    time.Time
	material   material
	family     *family // nil for a single-Region key
	isExternal bool

	// Guarded by the server's lock.
	info         KeyInfo
	visibleFrom  time.Time
	sharedWith   []string
	importTokens []string
	// becomesEnabled holds for a new replica until its state is set.
	becomesEnabled bool
}

// KeyInfo is a snapshot of all that can be known about a key.
type KeyInfo struct {
	Spec, Usage, State  string
	Description, Policy string
	Tags                map[string]string
	Aliases             []string
	PendingWindowInDays int
	DeletionDate        time.Time
	// MaterialExpires is true if it was imported with an end.
	MaterialExpires bool
}

type alias struct {
	name        string
	target      *Key
	visibleFrom time.Time
}

// CreateKey makes a key that is visible at once.
func (s *Server) CreateKey(options KeyOptions) (*Key, error) {
	key, err := s.createKey(options, KeyInfo{Description: options.Description, Tags: options.Tags}, time.Time{})
	if err != nil {
		return nil, err
	}
	return key, nil
}

// MustCreateKey is CreateKey for options that are known to be good.
func (s *Server) MustCreateKey(options KeyOptions) *Key {
	key, err := s.CreateKey(options)
	if err != nil {
		panic(err)
	}
	return key
}

func (s *Server) createKey(options KeyOptions, settings KeyInfo, visibleFrom time.Time) (*Key, *apiError) {
	if options.Alias != "" {
		if err := checkAliasName(options.Alias); err != nil {
			return nil, err
		}
	}
	material, err := newMaterial(options)
	if err != nil {
		return nil, err
	}
	home := scope{region: cmp.Or(options.Region, DefaultRegion), account: cmp.Or(options.Account, DefaultAccount)}
	id, multiRegion := cmp.Or(options.ID, newUUID()), options.MultiRegion || len(options.ReplicaRegions) > 0
	if multiRegion {
		id = "mrk-" + strings.ReplaceAll(id, "-", "")
	}
	key := s.newKey(home, id, material)
	key.configure(settings)
	key.visibleFrom = visibleFrom
	if options.isExternal {
		key.isExternal, key.info.State = true, StatePendingImport
	}
	if multiRegion {
		key.family = &family{primary: key}
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	if _, taken := s.aliases[home.arn(options.Alias)]; taken {
		return nil, refuse(AlreadyExists, "%s already exists", options.Alias)
	}
	s.store(key)
	members := []*Key{key}
	for _, region := range options.ReplicaRegions {
		members = append(members, key.family.replicate(region))
	}
	if options.Alias != "" {
		for _, member := range members {
			s.aliases[member.AliasARN(options.Alias)] = alias{name: options.Alias, target: member}
		}
	}
	return key, nil
}

func (s *Server) newKey(home scope, id string, material material) *Key {
	return &Key{
		ID: id, ARN: home.arn("key/" + id), server: s, home: home, created: time.Now(), material: material,
		info: KeyInfo{Spec: material.spec, Usage: material.usage, State: StateEnabled, Policy: defaultPolicy(home), Tags: map[string]string{}},
	}
}

// configure gives a new key its description, policy and tags.
func (k *Key) configure(settings KeyInfo) {
	k.info.Description, k.info.Policy = settings.Description, cmp.Or(settings.Policy, k.info.Policy)
	maps.Copy(k.info.Tags, settings.Tags)
}

func (s *Server) store(key *Key) {
	s.keys = append(s.keys, key)
	s.keysByARN[key.ARN] = key
}

// Key finds a key by any of its names, hidden or not, or gives nil. An id or alias name is looked up
// in the default account and region.
func (s *Server) Key(name string) *Key {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.keyNamed(name)
}

// Keys lists all keys of all accounts and regions, oldest first.
func (s *Server) Keys() []*Key {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.keys)
}

func (s *Server) keyNamed(name string) *Key {
	if name == "" {
		return nil
	}
	arn := scope{region: DefaultRegion, account: DefaultAccount}.expand(name)
	return cmp.Or(s.keysByARN[arn], s.aliases[arn].target)
}

// Signer gives the private key, which AWS never would; nil for a symmetric key.
func (k *Key) Signer() crypto.Signer { return k.material.private }

// PublicKeySHA256 is the hex SHA-256 of the key's SubjectPublicKeyInfo.
func (k *Key) PublicKeySHA256() string {
	sum := sha256.Sum256(k.material.spki)
	return hex.EncodeToString(sum[:])
}

// AliasARN is the ARN of an alias in the key's account and region.
func (k *Key) AliasARN(name string) string { return k.home.arn(name) }

// Info tells the key's present state.
func (k *Key) Info() (info KeyInfo) {
	k.locked(func() {
		info = k.info
		info.Tags = maps.Clone(info.Tags)
		info.Aliases = k.aliasNames()
	})
	return info
}

// SetAlias makes an alias name this key, whatever it named before.
func (k *Key) SetAlias(name string) {
	k.locked(func() { k.server.aliases[k.AliasARN(name)] = alias{name: name, target: k} })
}

// RemoveAlias deletes an alias.
func (k *Key) RemoveAlias(name string) {
	k.locked(func() { delete(k.server.aliases, k.AliasARN(name)) })
}

// SetTag adds or changes a tag.
func (k *Key) SetTag(name, value string) { k.locked(func() { k.info.Tags[name] = value }) }

// ShareWith lets another account use the key, as a key policy would.
func (k *Key) ShareWith(account string) {
	k.locked(func() { k.sharedWith = append(k.sharedWith, account) })
}

// EnforcePolicy gives the key a key policy that must allow each call, as the caller's own rights must too.
func (k *Key) EnforcePolicy(document string) {
	k.locked(func() { k.info.Policy, k.enforced = document, mustParsePolicy(document) })
}

// SetState moves the key to any state, and cancels its deletion.
func (k *Key) SetState(state string) { k.locked(func() { k.setState(state) }) }

// Enable makes the key usable again.
func (k *Key) Enable() { k.SetState(StateEnabled) }

// Disable keeps the key from being used.
func (k *Key) Disable() { k.SetState(StateDisabled) }

// ScheduleDeletion starts the default waiting period.
func (k *Key) ScheduleDeletion() {
	k.locked(func() { k.scheduleDeletion(defaultPendingWindowInDays) })
}

// Destroy ends the waiting period: the key and its aliases are gone.
func (k *Key) Destroy() {
	s := k.server
	k.locked(func() {
		maps.DeleteFunc(s.aliases, func(_ string, a alias) bool { return a.target == k })
		s.keys = slices.DeleteFunc(s.keys, func(other *Key) bool { return other == k })
		delete(s.keysByARN, k.ARN)
		if k.family != nil {
			k.family.forget(k)
		}
	})
}

func (k *Key) locked(do func()) {
	k.server.mu.Lock()
	defer k.server.mu.Unlock()
	do()
}

func (k *Key) setState(state string) {
	k.info.State, k.info.PendingWindowInDays, k.info.DeletionDate, k.becomesEnabled = state, 0, time.Time{}, false
}

func (k *Key) scheduleDeletion(days int) {
	if k.isPrimary() && len(k.family.replicas) > 0 {
		k.setState(StatePendingReplicaDeletion)
	} else {
		k.setState(StatePendingDeletion)
		k.info.DeletionDate = time.Now().UTC().AddDate(0, 0, days)
	}
	k.info.PendingWindowInDays = days
}

func (k *Key) awaitsDeletion() bool {
	return k.info.State == StatePendingDeletion || k.info.State == StatePendingReplicaDeletion
}

// unusable says why the key's state keeps it from being used, if it does.
func (k *Key) unusable() *apiError {
	switch {
	case k.info.State == StateDisabled:
		return refuse(Disabled, "%s is disabled.", k.ARN)
	case k.awaitsDeletion():
		return refuse(InvalidState, "%s is pending deletion.", k.ARN)
	case k.info.State != StateEnabled:
		return refuse(InvalidState, "%s is in state %s.", k.ARN, k.info.State)
	}
	return nil
}

func (k *Key) aliasNames() []string {
	var names []string
	for _, a := range k.server.aliases {
		if a.target == k {
			names = append(names, a.name)
		}
	}
	slices.Sort(names)
	return names
}

// A scope is one account in one region: what an id or an alias name is relative to.
type scope struct{ region, account string }

func (sc scope) partition() string {
	switch {
	case strings.HasPrefix(sc.region, "cn-"):
		return "aws-cn"
	case strings.HasPrefix(sc.region, "us-gov-"):
		return "aws-us-gov"
	case strings.HasPrefix(sc.region, "eusc-"):
		return "aws-eusc"
	default:
		return "aws"
	}
}

func (sc scope) arn(resource string) string {
	return fmt.Sprintf("arn:%s:kms:%s:%s:%s", sc.partition(), sc.region, sc.account, resource)
}

// expand turns any name of a key into a key ARN or an alias ARN.
func (sc scope) expand(name string) string {
	switch {
	case strings.HasPrefix(name, "arn:"):
		return name
	case strings.HasPrefix(name, "alias/"):
		return sc.arn(name)
	default:
		return sc.arn("key/" + name)
	}
}

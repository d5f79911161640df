package localkms

import (
	"cmp"
	"regexp"
	"slices"
	"time"
)

// AWS takes seconds. This is long enough for a client that uses a new replica at once to be refused.
const replicaCreationTime = 300 * time.Millisecond

var regionPattern = regexp.MustCompile(`^([a-z]+-){2,3}\d+$`)

// A family is a multi-Region primary and its replicas. They share an id and a key pair, and nothing else.
type family struct {
	primary  *Key
	replicas []*Key
}

// In gives the member of a multi-Region key that lives in a region, or nil.
func (k *Key) In(region string) *Key { return k.server.Key(k.arnIn(region)) }

// Replicate makes an enabled replica of a multi-Region key, with the default policy and no alias or tag.
func (k *Key) Replicate(region string) (replica *Key) {
	k.locked(func() { replica = k.family.replicate(region) })
	return replica
}

func (k *Key) arnIn(region string) string {
	return scope{region: region, account: k.home.account}.arn("key/" + k.ID)
}

func (k *Key) isPrimary() bool { return k.family != nil && k.family.primary == k }

func (f *family) replicate(region string) *Key {
	p := f.primary
	replica := p.server.newKey(scope{region: region, account: p.home.account}, p.ID, p.material)
	replica.family, f.replicas = f, append(f.replicas, replica)
	p.server.store(replica)
	return replica
}

// forget drops a destroyed replica. A primary's own waiting period starts when its last replica is gone.
func (f *family) forget(destroyed *Key) {
	f.replicas = slices.DeleteFunc(f.replicas, func(replica *Key) bool { return replica == destroyed })
	if p := f.primary; p.info.State == StatePendingReplicaDeletion {
		p.scheduleDeletion(p.info.PendingWindowInDays)
	}
}

func (f *family) configuration(of *Key) object {
	member := func(key *Key) object { return object{"Arn": key.ARN, "Region": key.home.region} }
	replicas, kind := []object{}, "REPLICA"
	for _, replica := range f.replicas {
		replicas = append(replicas, member(replica))
	}
	if of.isPrimary() {
		kind = "PRIMARY"
	}
	return object{"MultiRegionKeyType": kind, "PrimaryKey": member(f.primary), "ReplicaKeys": replicas}
}

func replicateKey(r *request) (any, *apiError) {
	there := scope{region: r.ReplicaRegion, account: r.scope.account}
	if !regionPattern.MatchString(there.region) {
		return nil, refuse(Validation, "ReplicaRegion must match %s", regionPattern)
	}
	primary, err := r.manageKey(r.KeyID)
	switch {
	case err != nil:
		return nil, err
	case !primary.isPrimary():
		return nil, refuse(Unsupported, "%s is not a multi-Region primary key", primary.ARN)
	case there == primary.home || there.partition() != primary.home.partition():
		return nil, refuse(Validation, "a replica must be in another Region of the primary's partition")
	}
	settings, badSettings := r.newKeySettings(there, primary.info.Usage)
	if err := cmp.Or(badSettings, primary.unusable()); err != nil {
		return nil, err
	}
	if arn := primary.arnIn(there.region); r.server.keysByARN[arn] != nil {
		return nil, refuse(AlreadyExists, "%s already exists", arn)
	}

	replica := primary.family.replicate(there.region)
	replica.configure(settings)
	replica.visibleFrom, replica.info.State = r.faults.visibleFrom(), StateCreating
	replica.becomesEnabled = true
	time.AfterFunc(replicaCreationTime, func() {
		replica.locked(func() {
			if replica.becomesEnabled {
				replica.setState(StateEnabled)
			}
		})
	})
	return object{"ReplicaKeyMetadata": replica.metadata(), "ReplicaPolicy": replica.info.Policy, "ReplicaTags": replica.tagList()}, nil
}

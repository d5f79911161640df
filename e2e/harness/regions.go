package harness

import (
	"github.com/cert-manager/cert-manager/kms-issuer-e2e/localkms"
)

const (
	OwnRegion    = localkms.DefaultRegion
	SecondRegion = "eu-central-1"
	ThirdRegion  = "us-east-1"
	FailingOver  = "failoverRegions: [" + SecondRegion + ", " + ThirdRegion + "]"
)

func (e *Env) ReplicatedKey(alias string) *localkms.Key {
	return e.Key(localkms.KeyOptions{Alias: alias, ReplicaRegions: []string{SecondRegion, ThirdRegion}})
}

// LoseRegion fails every call for one key in one region.
func (e *Env) LoseRegion(key *localkms.Key, region string) *localkms.Injection {
	return e.KMS.Inject(localkms.Fault{Match: localkms.Match{Key: key.ID, Region: region}, Error: localkms.Internal})
}

func (e *Env) SignaturesIn(key *localkms.Key, region string) (count int) {
	for _, call := range e.KMS.Calls(localkms.Match{Operation: "Sign", Key: key.ID, Region: region}) {
		if call.Error == "" {
			count++
		}
	}
	return count
}

func (e *Env) ExpectSignedIn(request string, key *localkms.Key, region string) {
	e.T.Helper()
	before := e.SignaturesIn(key, region)
	e.ExpectSignerIs(request, "ca", key)
	if e.SignaturesIn(key, region) == before {
		e.T.Errorf("%s was not signed in %s", request, region)
	}
}

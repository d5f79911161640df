package upgrade

import (
	"context"
	"crypto"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"path"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
	"github.com/cert-manager/cert-manager/kms-issuer-e2e/localkms"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"
)

// format is a folder of testdata, with what a release stored and offered.
type format struct {
	folder string
	// others are the resources that it has beside those of version 1.
	others []string
}

var (
	version1 = format{folder: "v1"}
	version2 = format{folder: "v2", others: []string{"kmsrevocations", "secrets", "certificates"}}
	formats  = []format{version1, version2}
)

// storedObjects is what a format's folder holds, once restored to a cluster and a KMS.
type storedObjects struct {
	kmsKeys, issuers, configMaps, requests []harness.Object
	others                                 map[string][]harness.Object
	keys                                   []*localkms.Key
}

func (f format) file(t harness.T, name string) string {
	t.Helper()
	return harness.ReadFile(t, path.Join("e2e/testdata", f.folder, name))
}

// restore needs a cluster with no controller. It returns a view of the namespace team.
func (f format) restore(env *harness.Env) (*harness.Env, storedObjects) {
	t := env.T
	t.Helper()
	env = env.In("team")
	env.Apply("{apiVersion: v1, kind: Namespace, metadata: {name: $NS}}")
	store := env.Etcd()
	// Through the API server they would get new UIDs and field managers.
	restore := func(resource string) (objects []harness.Object) {
		var stored []unstructured.Unstructured
		harness.Must(t, yaml.Unmarshal([]byte(f.file(t, resource+".yaml")), &stored))
		for _, object := range stored {
			key := path.Join("/registry", object.GroupVersionKind().Group, resource, object.GetNamespace(), object.GetName())
			value, err := object.MarshalJSON()
			harness.Must(t, err)
			_, err = store.Put(context.Background(), key, string(value))
			harness.Must(t, err)
			t.Cleanup(func() {
				_, err := store.Delete(context.Background(), key)
				harness.Must(t, err)
			})
			objects = append(objects, env.Wrap(&object))
		}
		return objects
	}
	stored := storedObjects{
		kmsKeys: restore("kmskeys"), issuers: append(restore("kmsclusterissuers"), restore("kmsissuers")...),
		configMaps: restore("configmaps"), requests: restore("certificaterequests"), others: map[string][]harness.Object{},
	}
	for _, resource := range f.others {
		stored.others[resource] = restore(resource)
	}

	var keys []struct {
		ID, Alias, Description, PrivateKey string
		Tags                               map[string]string
	}
	harness.Must(t, yaml.UnmarshalStrict([]byte(f.file(t, "local-kms.yaml")), &keys))
	for _, key := range keys {
		block, _ := pem.Decode([]byte(key.PrivateKey))
		private, err := x509.ParsePKCS8PrivateKey(block.Bytes)
		harness.Must(t, err)
		stored.keys = append(stored.keys, env.Key(localkms.KeyOptions{
			ID: key.ID, Alias: key.Alias, Description: key.Description, Tags: key.Tags, Material: private.(crypto.Signer),
		}))
	}
	return env, stored
}

// expectKept checks that every stored value, conditions aside, is still there. New fields may have joined them.
func expectKept(t harness.T, where string, stored, now any) {
	t.Helper()
	switch stored := stored.(type) {
	case map[string]any:
		fields, _ := now.(map[string]any)
		for name, value := range stored {
			if name != "conditions" {
				expectKept(t, where+"."+name, value, fields[name])
			}
		}
	case []any:
		items, _ := now.([]any)
		harness.ExpectEqual(t, "the length of "+where, len(items), len(stored))
		for i := range min(len(items), len(stored)) {
			expectKept(t, fmt.Sprint(where, ".", i), stored[i], items[i])
		}
	default:
		harness.ExpectEqual(t, where, now, stored)
	}
}

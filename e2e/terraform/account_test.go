package terraform

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync"
	"testing"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
	"github.com/cert-manager/cert-manager/kms-issuer-e2e/localkms"
)

// account is an empty AWS account in moto, and a terminal in a copy of the checkout's deploy folder.
type account struct {
	env       *harness.Env
	dir       string
	variables []string
}

func newAccount(t *testing.T, env *harness.Env) *account {
	t.Helper()
	dir, port := t.TempDir(), strconv.Itoa(harness.FreePort(t))
	harness.Must(t, os.CopyFS(filepath.Join(dir, "deploy"), os.DirFS(harness.RepoPath("deploy"))))
	harness.Must(t, os.Symlink(harness.Tool(t, "tofu"), filepath.Join(dir, "terraform")))
	harness.Must(t, os.Symlink(harness.Binary(t), filepath.Join(dir, "kms-issuer")))

	moto := "http://127.0.0.1:" + port
	cmd := exec.Command(harness.Tool(t, "moto_server"), "--host=127.0.0.1", "--port="+port)
	cmd.Env = []string{"HOME=" + dir, "MOTO_ACCOUNT_ID=" + localkms.DefaultAccount, "AWS_EC2_METADATA_DISABLED=true"}
	harness.StartProcess(t, cmd, filepath.Join(dir, "moto.log")).WaitUntil(t, "moto to start", func() error {
		_, err := harness.HTTPGet(moto + "/moto-api/")
		return err
	})

	mirror := fmt.Sprintf("provider_installation {\n  filesystem_mirror {\n    path = %q\n  }\n}\n", harness.RepoPath(".tools", "conda-terraform", "plugins"))
	return &account{env: env, dir: dir, variables: []string{
		"TF_CLI_CONFIG_FILE=" + harness.WriteFile(t, dir, "mirror.tfrc", []byte(mirror)), "CHECKPOINT_DISABLE=1",
		"TF_INPUT=0", "TF_VAR_namespace=" + harness.ControllerNamespace, "TF_CLI_ARGS_apply=-auto-approve -no-color",
		"AWS_ENDPOINT_URL=" + moto, "AWS_ENDPOINT_URL_EKS=" + startPodIdentityAPI(t),
		"AWS_REGION=" + localkms.DefaultRegion, "AWS_ACCESS_KEY_ID=dummy", "AWS_SECRET_ACCESS_KEY=dummy",
		// The provider puts a bucket or an account before some endpoints' hosts. Through a proxy, no such name is looked up.
		"HTTP_PROXY=" + moto, "HTTPS_PROXY=" + moto,
		"KUBE_CONFIG_PATH=" + env.Kubeconfig, "REGISTRY=registry.example.com",
	}}
}

// startPodIdentityAPI stands in for the two calls of EKS that moto lacks. It holds one association.
func startPodIdentityAPI(t *testing.T) (url string) {
	var mutex sync.Mutex
	association := map[string]any{"associationId": "a-1", "associationArn": "arn:aws:eks:eu-west-1:111122223333:podidentityassociation/a-1"}
	answer := func(w http.ResponseWriter, r *http.Request) {
		mutex.Lock()
		defer mutex.Unlock()
		association["clusterName"] = r.PathValue("cluster")
		if r.Method == http.MethodPost && json.NewDecoder(r.Body).Decode(&association) != nil {
			w.WriteHeader(http.StatusBadRequest)
		}
		_ = json.NewEncoder(w).Encode(map[string]any{"association": association}) // the provider reports a broken reply
	}
	routes := http.NewServeMux()
	routes.HandleFunc("POST /clusters/{cluster}/pod-identity-associations", answer)
	routes.HandleFunc("GET /clusters/{cluster}/pod-identity-associations/a-1", answer)
	server := httptest.NewServer(routes)
	t.Cleanup(server.Close)
	return server.URL
}

func shell(env *harness.Env, dir, script string) *exec.Cmd {
	cmd := env.Command("bash", "-e", "-o", "pipefail", "-c", "PATH=$PWD:$PATH\n"+script)
	cmd.Dir = dir
	return cmd
}

func (a *account) run(script string) (string, error) {
	cmd := shell(a.env, a.dir, script)
	cmd.Env = append(cmd.Env, a.variables...)
	return harness.Output(cmd)
}

// state holds the attributes of each resource as the provider read them back, by its address.
type state map[string]map[string]any

func (a *account) state(t harness.T, folder string) state {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(a.dir, folder, "terraform.tfstate"))
	harness.Must(t, err)
	var file struct {
		Resources []struct {
			Module, Type, Name string
			Instances          []struct {
				IndexKey   any `json:"index_key"`
				Attributes map[string]any
			}
		}
	}
	harness.Must(t, json.Unmarshal(text, &file))
	all := state{}
	for _, resource := range file.Resources {
		for _, instance := range resource.Instances {
			address := resource.Type + "." + resource.Name
			if resource.Module != "" {
				address = resource.Module + "." + address
			}
			if instance.IndexKey != nil {
				address += fmt.Sprintf("[%#v]", instance.IndexKey)
			}
			all[address] = instance.Attributes
		}
	}
	return all
}

func (s state) text(t harness.T, address, attribute string) string {
	t.Helper()
	value := s[address][attribute]
	if value == nil {
		t.Fatalf("the state has no %s of %s", attribute, address)
	}
	return fmt.Sprint(value)
}

// key makes the key of a module "key" in the local KMS, with the same ARN, alias and key policy.
func (s state) key(env *harness.Env, module string) *localkms.Key {
	t, address := env.T, module+".aws_kms_key.this"
	key := env.Key(localkms.KeyOptions{
		ID: s.text(t, address, "key_id"), Spec: s.text(t, address, "customer_master_key_spec"), Usage: s.text(t, address, "key_usage"),
		Alias: s.text(t, module+".aws_kms_alias.this", "name"),
	})
	key.EnforcePolicy(s.text(t, address, "policy"))
	return key
}

// role has the name and the policies of a module's role. prefix is the module's address with its dot.
func (s state) role(t harness.T, prefix, name string) localkms.Role {
	address := prefix + "aws_iam_role." + name
	return localkms.Role{
		Identity: localkms.Identity{Name: s.text(t, address, "name"), Policy: s.text(t, prefix+"aws_iam_role_policy."+name, "policy")},
		Trust:    s.text(t, address, "assume_role_policy"),
	}
}

// bucket makes one of the root module's buckets in the local S3, with its lock and its policy.
func (s state) bucket(env *harness.Env, name string) *localkms.Bucket {
	attribute := func(kind, attribute string) string {
		return s.text(env.T, fmt.Sprintf("module.root.%s.this[%q]", kind, name), attribute)
	}
	return env.KMS.CreateBucket(attribute("aws_s3_bucket", "bucket"), localkms.BucketOptions{
		ObjectLock: attribute("aws_s3_bucket", "object_lock_enabled") == "true",
		Policy:     attribute("aws_s3_bucket_policy", "policy"), InOtherAccount: true,
	})
}

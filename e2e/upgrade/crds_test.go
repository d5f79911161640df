package upgrade

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
)

// giveCRDsToHelm runs the changelog's command.
func giveCRDsToHelm(env *harness.Env) {
	env.T.Helper()
	command := regexp.MustCompile(`helm template .*\|\n.*`).FindString(harness.ReadFile(env.T, "CHANGELOG.md"))
	if command == "" {
		env.T.Fatalf("CHANGELOG.md has no helm template command")
	}
	cmd := env.Command("bash", "-o", "pipefail", "-c", strings.ReplaceAll(command, "kms-issuer-system", harness.ControllerNamespace))
	cmd.Dir = harness.RepoPath()
	_, err := harness.Output(cmd)
	harness.Must(env.T, err)
	env.WaitForCRDs()
}

func expectCRDsKept(env *harness.Env) {
	env.T.Helper()
	for _, plural := range []string{"kmskeys", "kmsissuers", "kmsclusterissuers", "kmsrevocations"} {
		if env.Get("customresourcedefinition/"+plural+"."+harness.Group).GetDeletionTimestamp() != nil {
			env.T.Errorf("the CRD of %s is being deleted", plural)
		}
	}
}

func TestHelmTakesOverUpdatesAndKeepsTheCRDs(t *testing.T) {
	env := harness.Private(t, harness.Options{NoChart: true, NoCertManager: true})
	helm := func(args ...string) error {
		_, err := env.Helm(append(args, "--namespace", harness.ControllerNamespace)...)
		return err
	}
	// As the last release's manual had it: Helm owns the rest, and kubectl applies the CRDs.
	harness.Must(t, helm("install", harness.Release, harness.ChartPath, "--create-namespace", "--set=crds.enable=false"))
	_, err := env.Kubectl("apply", "--server-side", "-f", harness.RepoPath("e2e", "testdata", "v2", "crds.yaml"))
	harness.Must(t, err)
	env.WaitForCRDs()
	env.Apply(env.Manifest("kmskey/precious", "{aliasName: alias/precious}"))
	stored := env.Get("kmskey/precious")

	if err := helm("upgrade", harness.Release, harness.ChartPath, "--reset-values"); err == nil || !strings.Contains(err.Error(), "invalid ownership metadata") {
		t.Errorf("without the changelog's step, expected the error that it quotes, got: %v", err)
	}
	giveCRDsToHelm(env)
	harness.Must(t, helm("upgrade", harness.Release, harness.ChartPath, "--reset-values"))

	later := t.TempDir()
	harness.Must(t, os.CopyFS(later, os.DirFS(harness.ChartPath)))
	changed := strings.Replace(harness.ReadFile(t, "crds/kmsissuers.yaml"), "      name: Ready\n", "      name: Later\n", 1)
	harness.WriteFile(t, filepath.Join(later, "files", "crds"), "kmsissuers.yaml", []byte(changed))
	harness.Must(t, helm("upgrade", harness.Release, later))
	crd := env.Get("customresourcedefinition/kmsissuers." + harness.Group)
	harness.ExpectEqual(t, "the first column after a later upgrade", crd.Str("spec.versions.0.additionalPrinterColumns.0.name"), "Later")

	for _, args := range [][]string{
		{"rollback", harness.Release, "1"},
		{"upgrade", harness.Release, harness.ChartPath, "--reset-values"},
		{"uninstall", harness.Release},
		{"install", harness.Release, harness.ChartPath},
	} {
		harness.Must(t, helm(args...))
		expectCRDsKept(env)
		harness.ExpectEqual(t, "the KMSKey after helm "+args[0], env.Get("kmskey/precious").GetUID(), stored.GetUID())
	}
}

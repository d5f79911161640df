package terraform

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
	"github.com/cert-manager/cert-manager/kms-issuer-e2e/localkms"
)

// followTheCompanysJobs goes on from the manual's Terraform for two clusters, of which east runs already.
// Each person and each controller has only the rights that the modules and the manual give.
func followTheCompanysJobs(t *testing.T, aws *account, east *harness.Env) {
	made := aws.state(t, ".")
	west := harness.Beside(t, harness.Options{NoChart: true, Defaults: true})
	west.KMS = east.KMS
	inWest := *aws
	inWest.env = west
	_, err := inWest.run(strings.ReplaceAll(manualCommands(t, "aws-access.md", "The root's module")[1], "east", "west"))
	harness.Must(t, err)
	west.WaitForCRDs()
	west.WaitForRBAC()
	west.UseDeployment(harness.Release)
	west.Controller = west.StartController(harness.ControllerOptions{Env: west.KMS.Env(west.KMS.NewSession(made.role(t, "module.west.", "controller")))})

	operator := east.KMS.NewSession(made.role(t, "module.root.", "operator"))
	aws.terminal(east, operator).follow(pageSteps(t, "several-clusters.md", "2-make-the-root"))
	for name, cluster := range map[string]*harness.Env{"east": east, "west": west} {
		made.key(cluster, "module."+name+`.module.key["ca"]`)
		steps := pageSteps(t, "several-clusters.md", "3-enrol-a-cluster")
		for at := range steps {
			steps[at].Command = strings.NewReplacer("east", name, "East", name).Replace(steps[at].Command)
		}
		aws.terminal(cluster, operator).follow(steps)
	}

	// The key has two certificates, and the cluster has forgotten the first.
	const issuer = "kmsclusterissuer/cluster-ca"
	host := "pay." + east.Namespace + ".svc"
	csr := harness.CSR(t, host)
	forgotten, leaked := east.Issue("forgotten", issuer, csr).Leaf, east.Issue("leaked", issuer, csr).Leaf
	east.DeleteAndWait("certificaterequest/forgotten")
	harness.WriteFile(t, aws.dir, "leaked.pem", harness.CertsPEM(leaked))

	reads := []string{"s3:ListBucket", "s3:ListBucketVersions", "s3:GetObject", "s3:GetObjectVersion"}
	auditor := aws.terminal(east, east.KMS.NewSession(localkms.Role{Identity: localkms.Identity{Name: "platform-team", Actions: reads}}))
	auditor.must(strings.Join(manualCommands(t, "publishing.md", "Revoke a leaked key everywhere"), ""))
	// The lists are those of the root and of both clusters.
	west.In(harness.ControllerNamespace).WaitForCRLs("cluster-ca", 3, forgotten, leaked)

	serial, key := fmt.Sprintf("%x", leaked.SerialNumber), sha256.Sum256(leaked.RawSubjectPublicKeyInfo)
	ours := strings.NewReplacer(
		"2026-01-01", leaked.NotBefore.AddDate(0, 0, -1).Format("2006-01-02"), "2026-12-31", leaked.NotAfter.Format("2006-01-02"),
		"pay.example.com", host, "64f4d9a9…", serial, "d04e…", hex.EncodeToString(key[:]), "prod-eu-1", "east", "-n shop", "-n "+east.Namespace)
	questions := regexp.MustCompile("`(kms-issuer history [^`]*)` \\|").FindAllStringSubmatch(section(t, "record.md", "Answer an auditor"), -1)
	if len(questions) == 0 {
		t.Fatal("record.md has no questions of an auditor")
	}
	for _, question := range questions {
		// The package record compares a trail, which needs a controller that has stopped signing.
		if strings.Contains(question[1], "--cloudtrail") {
			continue
		}
		harness.Eventually(t, "the answer of "+question[1], func() error {
			answer, err := auditor.run("KMS_ISSUER_RECORD_URL=s3://example-pki-record/record " + ours.Replace(question[1]))
			if err == nil && !(strings.Contains(answer, "DNS:pay.") && strings.Contains(answer, "revoked")) {
				err = fmt.Errorf("it lacks the revoked certificate:\n%s", answer)
			}
			return err
		})
	}
}

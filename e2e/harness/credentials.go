package harness

import (
	"encoding/json"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/localkms"
)

// OwnAWSSecret is the part of a spec that uses the Secret of ApplyAWSSecret.
const OwnAWSSecret = "credentialsSecretRef: {name: aws}"

// ApplyAWSSecret stores credentials in the Secret "aws".
func (e *Env) ApplyAWSSecret(credentials localkms.Credentials) {
	e.T.Helper()
	data := map[string][]byte{"AWS_ACCESS_KEY_ID": []byte(credentials.AccessKeyID), "AWS_SECRET_ACCESS_KEY": []byte(credentials.SecretAccessKey)}
	if credentials.SessionToken != "" {
		data["AWS_SESSION_TOKEN"] = []byte(credentials.SessionToken)
	}
	encoded, err := json.Marshal(data)
	Must(e.T, err)
	e.Applyf("{apiVersion: v1, kind: Secret, metadata: {name: aws}, data: %s}", encoded)
}

const irsaToken = "projected-service-account-token"

// UnderIRSA gives the variables of a pod whose service account has this role.
func (e *Env) UnderIRSA(role localkms.Role) []string {
	role.WebIdentityToken = irsaToken
	file := WriteFile(e.T, TempDir(e.T), "token", []byte(irsaToken))
	return []string{"AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_ROLE_ARN=" + e.KMS.AddRole(role), "AWS_WEB_IDENTITY_TOKEN_FILE=" + file}
}

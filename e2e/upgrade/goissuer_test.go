package upgrade

// All the calls that the Go issuer makes.
var goIssuerRights = []string{
	"kms:Sign", "kms:GetPublicKey", "kms:DescribeKey", "kms:CreateKey", "kms:CreateAlias", "kms:ScheduleKeyDeletion", "kms:DeleteAlias",
}

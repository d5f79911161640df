output "key_arn" {
  description = "For kms-issuer root create --key-id."
  value       = module.key.arn
}

output "role_arn" {
  description = "The only role that signs with the key, for --role-arn."
  value       = aws_iam_role.operator.arn
}

output "record_url" {
  description = "For the cluster module, and for kms-issuer history --record-url."
  value       = "s3://${aws_s3_bucket.this["record"].bucket}/${local.record_prefix}"
}

output "published_url" {
  description = "For the cluster module, an issuer's s3URL fields, and kms-issuer root create --s3-url."
  value       = "s3://${aws_s3_bucket.this["published"].bucket}/${local.published_prefix}"
}

resource "aws_s3_bucket" "this" {
  for_each = toset(["record", "published"])

  bucket              = "${var.name}-${each.key}"
  object_lock_enabled = each.key == "record"
  tags                = var.tags

  lifecycle {
    prevent_destroy = true
  }
}

resource "aws_s3_bucket_versioning" "this" {
  for_each = aws_s3_bucket.this

  bucket = each.value.id
  versioning_configuration {
    status = "Enabled"
  }
}

resource "aws_s3_bucket_public_access_block" "this" {
  for_each = aws_s3_bucket.this

  bucket                  = each.value.id
  block_public_acls       = true
  block_public_policy     = true
  ignore_public_acls      = true
  restrict_public_buckets = true
}

resource "aws_s3_bucket_object_lock_configuration" "record" {
  bucket = aws_s3_bucket_versioning.this["record"].bucket
  rule {
    default_retention {
      mode = var.record_lock_mode
      days = var.record_lock_days
    }
  }
}

locals {
  record           = aws_s3_bucket.this["record"].arn
  published        = aws_s3_bucket.this["published"].arn
  record_prefix    = "record"
  published_prefix = "pki"

  read_record = {
    Effect   = "Allow"
    Action   = ["s3:ListBucket", "s3:ListBucketVersions", "s3:GetObject", "s3:GetObjectVersion"]
    Resource = [local.record, "${local.record}/*"]
  }
  publish_crls = {
    Effect   = "Allow"
    Action   = ["s3:ListBucket", "s3:GetObject", "s3:PutObject"]
    Resource = concat([local.published], [for folder in ["crl", "ca", "former"] : "${local.published}/${local.published_prefix}/${folder}/*"])
  }

  # S3 refuses a statement with no principal, so each of these is left out while its list is empty.
  grants = {
    record = [
      merge(local.read_record, { Sid = "Read", Principal = { AWS = concat([aws_iam_role.operator.arn], var.auditor_arns) } }),
      {
        Sid       = "ClustersAdd"
        Effect    = "Allow"
        Principal = { AWS = var.cluster_role_arns }
        Action    = "s3:PutObject"
        Resource  = "${local.record}/${local.record_prefix}/*"
      },
    ]
    published = [
      merge(local.publish_crls, { Sid = "PublishCRLs", Principal = { AWS = concat([aws_iam_role.operator.arn], var.cluster_role_arns) } }),
      {
        Sid       = "WriteBundles"
        Effect    = "Allow"
        Principal = { AWS = var.bundle_writer_arns }
        Action    = ["s3:GetObject", "s3:PutObject"]
        Resource  = "${local.published}/${local.published_prefix}/bundle/*"
      },
      {
        Sid       = "CloudFrontServes"
        Effect    = "Allow"
        Principal = { Service = length(var.cloudfront_distribution_arns) > 0 ? ["cloudfront.amazonaws.com"] : [] }
        Action    = "s3:GetObject"
        Resource  = [for folder in ["crl", "ca", "bundle"] : "${local.published}/${local.published_prefix}/${folder}/*"]
        Condition = { StringEquals = { "aws:SourceArn" = var.cloudfront_distribution_arns } }
      },
    ]
  }

  # The lock protects each version only for a time, and would let a newer one or a delete marker hide it.
  denials = {
    record = [
      {
        Sid       = "NoOverwriting"
        Effect    = "Deny"
        Principal = "*"
        Action    = "s3:PutObject"
        Resource  = "${local.record}/*"
        Condition = { Null = { "s3:if-none-match" = "true" } }
      },
      {
        Sid       = "NoDeleting"
        Effect    = "Deny"
        Principal = "*"
        Action    = ["s3:DeleteObject", "s3:DeleteObjectVersion"]
        Resource  = "${local.record}/*"
      },
    ]
    published = []
  }
}

resource "aws_s3_bucket_policy" "this" {
  for_each = aws_s3_bucket.this

  bucket = aws_s3_bucket_public_access_block.this[each.key].bucket
  policy = jsonencode({
    Version = "2012-10-17"
    Statement = concat(
      [for grant in local.grants[each.key] : grant if length(flatten(values(grant.Principal))) > 0],
      local.denials[each.key],
      [{
        Sid       = "OnlyOverTLS"
        Effect    = "Deny"
        Principal = "*"
        Action    = "s3:*"
        Resource  = [each.value.arn, "${each.value.arn}/*"]
        Condition = { Bool = { "aws:SecureTransport" = "false" } }
      }],
    )
  })
}

locals {
  oidc_issuer = replace(var.oidc_provider_arn, "/^.*:oidc-provider//", "")
  # A cluster in another region can have the same name.
  cluster_arn = "arn:${data.aws_partition.current.partition}:eks:${data.aws_region.current.region}:${data.aws_caller_identity.current.account_id}:cluster/${var.cluster_name}"

  trust_policies = {
    pod-identity = jsonencode({
      Version = "2012-10-17"
      Statement = [{
        Effect    = "Allow"
        Principal = { Service = "pods.eks.amazonaws.com" }
        Action    = ["sts:AssumeRole", "sts:TagSession"]
        Condition = { StringEquals = {
          "aws:RequestTag/eks-cluster-arn"            = local.cluster_arn
          "aws:RequestTag/kubernetes-namespace"       = var.namespace
          "aws:RequestTag/kubernetes-service-account" = var.service_account
        } }
      }]
    })
    irsa = jsonencode({
      Version = "2012-10-17"
      Statement = [{
        Effect    = "Allow"
        Principal = { Federated = var.oidc_provider_arn }
        Action    = "sts:AssumeRoleWithWebIdentity"
        Condition = { StringEquals = {
          "${local.oidc_issuer}:sub" = "system:serviceaccount:${var.namespace}:${var.service_account}"
          "${local.oidc_issuer}:aud" = "sts.amazonaws.com"
        } }
      }]
    })
  }

  # Each holds the ARN of the URL's prefix, or nothing.
  s3        = "arn:${data.aws_partition.current.partition}:s3:::"
  record    = var.record_url == null ? [] : [replace(trimsuffix(var.record_url, "/"), "s3://", local.s3)]
  published = var.published_url == null ? [] : [replace(trimsuffix(var.published_url, "/"), "s3://", local.s3)]

  published_folders = concat(["crl", "ca", "former"], var.publishes_bundles ? ["bundle"] : [])

  role_policy = jsonencode({
    Version = "2012-10-17"
    Statement = concat(
      [{
        Sid      = "Sign"
        Effect   = "Allow"
        Action   = ["kms:Sign", "kms:GetPublicKey"]
        Resource = concat([for key in module.key : key.arn], var.other_key_arns)
      }],
      [for prefix in local.record : {
        Sid       = "AddToTheRecord"
        Effect    = "Allow"
        Action    = "s3:PutObject"
        Resource  = "${prefix}/*"
        Condition = { Null = { "s3:if-none-match" = "false" } }
      }],
      [for prefix in local.published : {
        Sid      = "Publish"
        Effect   = "Allow"
        Action   = ["s3:GetObject", "s3:PutObject"]
        Resource = [for folder in local.published_folders : "${prefix}/${folder}/*"]
      }],
      # With a condition on the prefix, S3 would answer 403 for a file that is only missing.
      [for prefix in local.published : {
        Sid      = "FindWhatIsPublished"
        Effect   = "Allow"
        Action   = "s3:ListBucket"
        Resource = split("/", prefix)[0]
      }],
    )
  })
}

//! Lists objects and their versions, in the order of their names. A page may be short or empty.

use futures::{Stream, TryStreamExt, stream};

use super::client::{Call, Client, Object};
use super::error::{Class, S3Error};
use super::retry::retrying;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Listed {
    /// Below the location's prefix.
    pub path: String,
    pub etag: String,
    pub size: u64,
    /// Only `list_versions` gives it.
    pub version: Option<String>,
}

/// A page's objects, and the marker of the next page if there is one.
type Page<Marker> = (Vec<Listed>, Option<Marker>);

/// A key, and a version of it.
type VersionMarker = (Option<String>, Option<String>);

fn follow_pages<Marker, F>(
    first: Marker,
    page: impl Fn(Marker) -> F + Copy,
) -> impl Stream<Item = Result<Listed, S3Error>>
where
    F: Future<Output = Result<Page<Marker>, S3Error>>,
{
    let pages = stream::try_unfold(Some(first), move |marker| async move {
        let Some(marker) = marker else {
            return Ok::<_, S3Error>(None);
        };
        let (objects, next) = page(marker).await?;
        let objects: Vec<Result<Listed, S3Error>> = objects.into_iter().map(Ok).collect();
        Ok(Some((stream::iter(objects), next)))
    });
    pages.try_flatten()
}

impl Client {
    /// The current objects whose paths start with `under`.
    pub fn list<'a>(&'a self, under: &'a str) -> impl Stream<Item = Result<Listed, S3Error>> + 'a {
        follow_pages(None, move |token| self.page(under, token))
    }

    /// Every version, also those behind a delete marker. A page that fails is asked for again.
    pub fn list_versions<'a>(
        &'a self,
        under: &'a str,
        start_after: Option<&str>,
    ) -> impl Stream<Item = Result<Listed, S3Error>> + use<'a> {
        let first = (start_after.map(|path| self.location.key_of(path)), None);
        follow_pages(first, move |marker: VersionMarker| {
            retrying(move || self.page_of_versions(under, marker.clone()))
        })
    }

    /// Refuses an object of over `limit` bytes.
    pub async fn get_version(&self, listed: &Listed, limit: usize) -> Result<Object, S3Error> {
        let call = Call::without_body("GetObjectVersion", &listed.path);
        let send = |sdk: aws_sdk_s3::Client| {
            let request = sdk.get_object().bucket(self.location.bucket());
            let request = request.key(self.location.key_of(&listed.path));
            request.set_version_id(listed.version.clone()).send()
        };
        let reply = self.perform(&call, send).await?;
        self.read(&call, reply, limit).await
    }

    async fn page(
        &self,
        under: &str,
        token: Option<String>,
    ) -> Result<Page<Option<String>>, S3Error> {
        let call = Call::without_body("ListObjectsV2", under);
        let send = |sdk: aws_sdk_s3::Client| {
            let request = sdk.list_objects_v2().bucket(self.location.bucket());
            let request = request.prefix(self.location.key_of(under));
            request.set_continuation_token(token.clone()).send()
        };
        let reply = self.perform(&call, send).await?;
        let objects = reply.contents().iter();
        let objects = objects.map(|it| self.listed(it.key(), it.e_tag(), it.size, None));
        let next = reply.next_continuation_token.clone();
        let next = self.next_page(&call, reply.is_truncated, &token, next)?;
        Ok((objects.collect(), next))
    }

    async fn page_of_versions(
        &self,
        under: &str,
        marker: VersionMarker,
    ) -> Result<Page<VersionMarker>, S3Error> {
        let call = Call::without_body("ListObjectVersions", under);
        let send = |sdk: aws_sdk_s3::Client| {
            sdk.list_object_versions()
                .bucket(self.location.bucket())
                .prefix(self.location.key_of(under))
                .set_key_marker(marker.0.clone())
                .set_version_id_marker(marker.1.clone())
                .send()
        };
        let reply = self.perform(&call, send).await?;
        let objects = reply.versions().iter();
        let objects = objects.map(|it| self.listed(it.key(), it.e_tag(), it.size, it.version_id()));
        let next_version = reply.next_version_id_marker.clone();
        let next = (
            reply.next_key_marker.clone(),
            next_version.filter(|id| !id.is_empty()),
        );
        let next = self.next_page(&call, reply.is_truncated, &marker, next)?;
        Ok((objects.collect(), next))
    }

    /// A listing must neither end early in silence nor go round for ever.
    fn next_page<Marker: Default + PartialEq>(
        &self,
        call: &Call<'_>,
        is_truncated: Option<bool>,
        this: &Marker,
        next: Marker,
    ) -> Result<Option<Marker>, S3Error> {
        if is_truncated != Some(true) {
            return Ok(None);
        }
        if next == *this || next == Marker::default() {
            let detail = "a page does not say where the next one starts";
            return Err(self.error(call, Class::Refused, detail));
        }
        Ok(Some(next))
    }

    fn listed(
        &self,
        key: Option<&str>,
        etag: Option<&str>,
        size: Option<i64>,
        version: Option<&str>,
    ) -> Listed {
        Listed {
            path: self.location.path_of(key.unwrap_or_default()).to_owned(),
            etag: etag.unwrap_or_default().to_owned(),
            size: size.unwrap_or_default().unsigned_abs(),
            version: version.map(str::to_owned),
        }
    }
}

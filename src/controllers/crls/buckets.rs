//! When an issuer's places in S3 are read and written, and with which credentials.

use std::collections::BTreeSet;
use std::pin::pin;
use std::time::Duration;

use bytes::Bytes;
use futures::{StreamExt, TryStreamExt};
use tokio::time::Instant;

use super::Crls;
use super::mirror::{Bucket, BucketSync, Mirror};
use crate::api::reason::Reason;
use crate::api::stored::Issuer;
use crate::authority::ledger::Ledgers;
use crate::authority::problem::Problem;
use crate::authority::revocation::bucket::{self, CrlLocation, IssuerView};
use crate::authority::revocation::cas::CrlCa;
use crate::authority::revocation::plan::Plan;
use crate::kms::Access;
use crate::pki::ca_id::CrlId;
use crate::pki::certificate::Certificate;
use crate::runtime::backoff::Backoff;
use crate::runtime::clock::now;
use crate::s3::{self, Class, Condition, Fetched, S3Error, Upload};

/// A CDN in front of the bucket shows a revocation this much later.
const CACHE_CONTROL: &str = "public, max-age=60";

/// One issuer's places, between its reconciles.
#[derive(Default)]
pub struct Buckets(Vec<Connection>);

struct Connection {
    place: CrlLocation,
    client: Option<(Access, s3::Client)>,
    mirror: Mirror,
    next_reading: Instant,
    /// After a failure nothing is asked of S3 before the next reading, so that it delays few revocations.
    failure: Option<Problem>,
    backoff: Backoff,
}

fn problem(error: &S3Error) -> Problem {
    let passes = error.class.is_transient() || error.class.is_conflict();
    Problem::of_api_call(Reason::CrlUnpublished, error, passes)
}

impl Buckets {
    /// Reads each place that is due. Gives the other CAs for `ca.crl`, unless they are not known.
    pub async fn pull(&mut self, crls: &Crls, issuer: Option<&Issuer>) -> Option<Vec<CrlId>> {
        self.connect_to(issuer.map(bucket::places).unwrap_or_default());
        let issuer = issuer.filter(|_| !self.0.is_empty())?;
        let view = IssuerView::of(issuer, &*crls.store.registry, now());
        let mut others = None;
        for connection in &mut self.0 {
            connection.pull(crls, &view).await;
            let is_source = connection.place.is_followed && connection.mirror.is_read;
            if let Some(sync) = connection.sync(crls, &view).filter(|_| is_source) {
                others = Some(sync.others());
            }
        }
        others
    }

    pub async fn push(&mut self, crls: &Crls, issuer: &Issuer) {
        if self.0.is_empty() {
            return;
        }
        let view = IssuerView::of(issuer, &*crls.store.registry, now());
        for connection in self.0.iter_mut().filter(|one| one.failure.is_none()) {
            let Some(mut sync) = connection.sync(crls, &view) else {
                continue;
            };
            match sync.push().await {
                Ok(()) => connection.backoff = Backoff::default(),
                Err(error) => connection.fail(problem(&error), issuer),
            }
        }
    }

    fn connect_to(&mut self, places: Vec<CrlLocation>) {
        let mut known = std::mem::take(&mut self.0);
        for place in places {
            let found = known.extract_if(.., |one| one.place == place).next();
            self.0.push(found.unwrap_or_else(|| Connection::new(place)));
        }
    }

    pub fn former(&self, ledgers: &Ledgers) -> Vec<CrlCa> {
        let all = self.0.iter();
        all.flat_map(|one| one.mirror.former(ledgers)).collect()
    }

    /// The CAs at the followed place that lead to one of the issuer's roots.
    pub fn certificates(&self) -> Vec<Certificate> {
        let followed = self.0.iter().filter(|one| one.place.is_followed);
        followed.flat_map(|one| one.mirror.certificates()).collect()
    }

    /// The CAs whose ledgers may have changed.
    pub fn ids(&self) -> BTreeSet<CrlId> {
        self.0.iter().flat_map(|one| one.mirror.ids()).collect()
    }

    pub fn hold_back_first_lists(&self, issuer: &Issuer, plan: &mut Plan) {
        if bucket::url(issuer).is_some() {
            let location = bucket::location(issuer).ok().flatten();
            let named = (self.0.iter()).find(|one| Some(&one.place.location) == location.as_ref());
            let unread = Mirror::default();
            let mirror = named.map_or(&unread, |named| &named.mirror);
            plan.drafts.retain(|draft| mirror.allows(draft));
        }
    }

    /// Why a place is not up to date. A former one that is gone, or closed to us, is given up.
    pub fn failures(&self) -> impl Iterator<Item = Problem> {
        self.0.iter().filter_map(|one| {
            let counts =
                |failure: &Problem| one.place.is_named || failure.cause == Reason::ApiOutage;
            one.failure.clone().filter(counts)
        })
    }

    /// The first thing at the followed place that was passed over.
    pub fn fault(&self) -> Option<Problem> {
        let followed = self.0.iter().find(|one| one.place.is_followed)?;
        let fault = followed.mirror.faults(&followed.place).into_iter().next();
        fault.map(|fault| Problem::new(Reason::CrlUnpublished, fault))
    }

    pub fn time_until_reading(&self) -> Option<Duration> {
        let next = self.0.iter().map(|one| one.next_reading).min();
        next.map(|next| next.saturating_duration_since(Instant::now()))
    }
}

impl Connection {
    fn new(place: CrlLocation) -> Self {
        Self {
            place,
            client: None,
            mirror: Mirror::default(),
            next_reading: Instant::now(),
            failure: None,
            backoff: Backoff::default(),
        }
    }

    fn sync<'a>(
        &'a mut self,
        crls: &'a Crls,
        view: &'a IssuerView<'a>,
    ) -> Option<BucketSync<'a, s3::Client>> {
        Some(BucketSync {
            bucket: &self.client.as_ref()?.1,
            mirror: &mut self.mirror,
            place: &self.place,
            registry: &crls.store.registry,
            view,
        })
    }

    async fn pull(&mut self, crls: &Crls, view: &IssuerView<'_>) {
        let has_news = self.failure.is_none() && self.mirror.is_behind(view);
        if Instant::now() < self.next_reading && !has_news {
            return;
        }
        self.next_reading = Instant::now() + bucket::pause(view.issuer);
        let mut outcome = self.open(crls, view.issuer).await;
        if let Some(mut sync) = self.sync(crls, view) {
            outcome = sync.pull().await.map_err(|error| problem(&error));
        }
        self.mirror.is_read = outcome.is_ok();
        match outcome {
            Ok(()) => self.failure = None,
            Err(problem) => self.fail(problem, view.issuer),
        }
    }

    fn fail(&mut self, problem: Problem, issuer: &Issuer) {
        self.failure = Some(problem);
        self.next_reading = Instant::now() + self.backoff.next().min(bucket::pause(issuer));
    }

    /// With the same access as the issuer has to its key. The client is kept, since it knows the bucket's region.
    async fn open(&mut self, crls: &Crls, issuer: &Issuer) -> Result<(), Problem> {
        let known = self.client.take();
        let access = crls.access(issuer).await?;
        let client = match known {
            Some((known, client)) if known == access => client,
            _ => {
                let (location, region) = (&self.place.location, access.region.as_deref());
                s3::Client::open(crls.kms.sdk(), location, region, &access.identity).await
            }
        };
        self.client = Some((access, client));
        Ok(())
    }
}

impl Bucket for s3::Client {
    async fn listing(&self, folder: &str, most: usize) -> Result<Vec<s3::Listed>, S3Error> {
        self.list(folder).take(most).try_collect().await
    }

    async fn fetch(&self, path: &str, limit: usize) -> Result<Option<s3::Object>, S3Error> {
        match self.get(path, None, limit).await {
            Ok(Fetched::Found(object)) => Ok(Some(object)),
            Ok(Fetched::Missing | Fetched::Unchanged) => Ok(None),
            Err(error) if error.class == Class::TooLarge => {
                let listed = pin!(self.list(path)).try_next().await?.ok_or(error)?;
                let (body, etag) = (Bytes::new(), listed.etag);
                Ok(Some(s3::Object { body, etag }))
            }
            Err(error) => Err(error),
        }
    }

    async fn write(&self, path: &str, body: Bytes, etag: Option<&str>) -> Result<String, S3Error> {
        let upload = Upload {
            body,
            content_type: match path.rsplit_once('.') {
                Some((_, "crl")) => "application/pkix-crl",
                Some((_, "json")) => "application/json",
                _ => "application/x-pem-file",
            },
            cache_control: Some(CACHE_CONTROL),
        };
        let condition = etag.map_or(Condition::Absent, Condition::Matches);
        self.put(path, &upload, condition).await
    }
}

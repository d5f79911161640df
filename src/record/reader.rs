//! Reads the record from its buckets in the order of time, holding only a few objects at once.

use std::collections::HashSet;
use std::pin::pin;

use bytes::Bytes;
use futures::{Stream, StreamExt, stream};
use jiff::Timestamp;
use tokio::sync::Semaphore;

use super::line::{Line, Revocations};
use super::path;
use crate::pki::key::sha256;
use crate::pki::time::Time;
use crate::s3::{self, Listed, Location, S3Error, retrying};

/// A batch ends at the first line that takes it past 1 MiB, and no line has more than a few.
const LARGEST_OBJECT: u32 = 16 << 20;
const OBJECTS_AT_ONCE: usize = 64;

/// The times between two bounds, which both count.
#[derive(Clone, Copy, Debug, Default)]
pub struct Period {
    pub since: Option<Time>,
    pub until: Option<Time>,
}

impl Period {
    pub fn contains(self, time: Time) -> bool {
        self.since.is_none_or(|since| since <= time) && self.until.is_none_or(|until| time <= until)
    }
}

fn day(time: Option<Time>) -> Option<String> {
    Timestamp::from_second(time?.unix()).ok().map(path::day)
}

/// What a first look at the record shows.
#[derive(Default)]
pub struct RecordSummary {
    /// The size of the objects that may have lines of the period.
    pub bytes: u64,
    /// The revocations from the period's start until now.
    pub revocations: Revocations,
    /// The locations with no object of any day, as after a mistyped prefix.
    pub empty: Vec<Location>,
}

/// One object that was read.
pub struct Object {
    pub url: String,
    /// Below the prefix.
    pub path: String,
    pub body: Bytes,
    /// Another bucket or version has given the same already.
    pub is_copy: bool,
}

/// An object, and the bucket that has it.
type Found<'a> = (&'a s3::Client, Listed);

pub struct Reader {
    buckets: Vec<s3::Client>,
    period: Period,
    /// One permit for each byte that is being read.
    room: Semaphore,
}

impl Reader {
    pub fn new(buckets: Vec<s3::Client>, period: Period) -> Self {
        Self {
            buckets,
            period,
            room: Semaphore::new(LARGEST_OBJECT as usize),
        }
    }

    /// Lists the record, and reads the objects that have revocations. `fail` is told of all that
    /// cannot be read.
    pub async fn survey(&self, mut fail: impl FnMut(String)) -> RecordSummary {
        let (last_day, mut bytes) = (day(self.period.until), 0);
        let (mut in_use, mut has_failed) = (HashSet::new(), false);
        let wanted = self.list().filter(|found| {
            let Ok((bucket, listed)) = found else {
                has_failed = true;
                return std::future::ready(true);
            };
            in_use.insert(bucket.location().clone());
            if !is_after(listed, last_day.as_deref()) {
                bytes += listed.size;
            }
            std::future::ready(path::has_revocations(&listed.path))
        });
        let mut revocations = Revocations::default();
        let see = |object: Result<Object, S3Error>| {
            match object {
                Ok(object) => {
                    let seen = Line::decode_all(&object.body).map(|line| revocations.see(line?));
                    for why in seen.filter_map(Result::err) {
                        fail(format!("{}: {why}", object.url));
                    }
                }
                Err(error) => fail(error.to_string()),
            }
            std::future::ready(())
        };
        self.fetch(wanted).for_each(see).await;
        let mut empty = Vec::new();
        for bucket in &self.buckets {
            if has_failed || in_use.contains(bucket.location()) {
                continue;
            }
            // The listing above left out the days before the period.
            match pin!(bucket.list_versions(path::START, None)).next().await {
                None => empty.push(bucket.location().clone()),
                Some(Err(error)) => fail(error.to_string()),
                Some(Ok(_)) => {}
            }
        }
        RecordSummary {
            bytes,
            revocations,
            empty,
        }
    }

    /// The objects of the period's days. An error ends nothing but the listing that had it.
    pub fn objects(&self) -> impl Stream<Item = Result<Object, S3Error>> {
        let last_day = day(self.period.until);
        self.fetch(self.list().take_while(move |found| {
            let is_late = |(_, listed): &Found<'_>| is_after(listed, last_day.as_deref());
            std::future::ready(!found.as_ref().is_ok_and(is_late))
        }))
    }

    /// All buckets as one, by path, so that an object's copies come together.
    fn list(&self) -> impl Stream<Item = Result<Found<'_>, S3Error>> {
        let first_day = day(self.period.since);
        let listings = self.buckets.iter().map(|bucket| {
            let listing = bucket.list_versions(path::START, first_day.as_deref());
            (bucket, Box::pin(listing.peekable()))
        });
        stream::unfold(Vec::from_iter(listings), |mut listings| async {
            let mut heads = Vec::new();
            for (index, (_, listing)) in listings.iter_mut().enumerate() {
                // An error has no path, and so comes first.
                let head = listing.as_mut().peek().await;
                heads.extend(head.map(|it| (it.as_ref().ok().map(|it| it.path.clone()), index)));
            }
            let (bucket, listing) = &mut listings[heads.into_iter().min()?.1];
            let found = listing.next().await?.map(|listed| (*bucket, listed));
            Some((found, listings))
        })
    }

    fn fetch<'a>(
        &'a self,
        listing: impl Stream<Item = Result<Found<'a>, S3Error>>,
    ) -> impl Stream<Item = Result<Object, S3Error>> {
        let with_room = listing.then(move |found| async move {
            let size = found.as_ref().map_or(0, |(_, listed)| listed.size);
            let size = u32::try_from(size).map_or(LARGEST_OBJECT, |it| it.min(LARGEST_OBJECT));
            (found, self.room.acquire_many(size).await)
        });
        let reads = with_room.map(|(found, room)| async move {
            let (bucket, listed) = found?;
            let object = retrying(|| bucket.get_version(&listed, LARGEST_OBJECT as usize)).await?;
            let url = bucket.location().url_of(&listed.path);
            Ok::<_, S3Error>((url, listed.path, object.body, room))
        });
        let mut copies = Copies::default();
        reads.buffered(OBJECTS_AT_ONCE).map(move |read| {
            let (url, path, body, _room) = read?;
            Ok(Object {
                is_copy: copies.has_seen(path.clone(), &body),
                url,
                path,
                body,
            })
        })
    }
}

fn is_after(listed: &Listed, day: Option<&str>) -> bool {
    day.is_some_and(|day| *listed.path > *day && !listed.path.starts_with(day))
}

/// What has been read at the latest path. A write whose reply was lost may be in two buckets.
#[derive(Default)]
struct Copies {
    path: String,
    /// Kept whole, so that nothing is hashed unless a path comes twice.
    first: Bytes,
    later: Vec<[u8; 32]>,
}

impl Copies {
    fn has_seen(&mut self, path: String, body: &Bytes) -> bool {
        if path != self.path {
            (self.path, self.first, self.later) = (path, body.clone(), Vec::new());
            return false;
        }
        let hash = sha256(body);
        let has_seen = *body == self.first || self.later.contains(&hash);
        self.later.push(hash);
        has_seen
    }
}

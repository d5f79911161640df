//! A model of one bucket. Each call waits its turn, so that clusters race, and some calls fail.

use std::collections::BTreeMap;
use std::task::Poll;

use bytes::Bytes;
use fastrand::Rng;
use parking_lot::Mutex;

use crate::controllers::crls::mirror::Bucket;
use crate::s3::{Class, Listed, Object, S3Error};

pub struct Store {
    pub objects: BTreeMap<String, Bytes>,
    /// Every write by a cluster: the path, what was there, and what is there now.
    pub writes: Vec<(String, Option<Bytes>, Bytes)>,
    /// Of a hundred calls, so many fail.
    pub failures: u8,
    pub situations: Vec<&'static str>,
    pub rng: Rng,
}

/// One cluster's way to the bucket.
pub struct Route<'a> {
    pub store: &'a Mutex<Store>,
    pub is_cut: bool,
}

fn etag(body: &Bytes) -> String {
    hex::encode(crate::pki::ca_id::short_hash::<8>(&[body]))
}

fn error(class: Class) -> S3Error {
    S3Error::new(class, "Call", "s3://pki", "a fault")
}

impl Route<'_> {
    fn fails(&self) -> bool {
        let mut store = self.store.lock();
        self.is_cut || store.rng.u8(..100) < store.failures
    }

    async fn call(&self) -> Result<(), S3Error> {
        let mut has_waited = false;
        let turn = std::future::poll_fn(|_| match std::mem::replace(&mut has_waited, true) {
            true => Poll::Ready(()),
            false => Poll::Pending,
        });
        turn.await;
        if self.fails() {
            return Err(error(Class::Unavailable));
        }
        Ok(())
    }
}

impl Bucket for Route<'_> {
    async fn listing(&self, folder: &str, most: usize) -> Result<Vec<Listed>, S3Error> {
        self.call().await?;
        let store = self.store.lock();
        let within = (store.objects.iter()).filter(|(path, _)| path.starts_with(folder));
        let listed = within.take(most).map(|(path, body)| Listed {
            path: path.clone(),
            etag: etag(body),
            size: body.len() as u64,
            version: None,
        });
        Ok(listed.collect())
    }

    async fn fetch(&self, path: &str, _: usize) -> Result<Option<Object>, S3Error> {
        self.call().await?;
        let body = self.store.lock().objects.get(path).cloned();
        Ok(body.map(|body| Object {
            etag: etag(&body),
            body,
        }))
    }

    async fn write(&self, path: &str, body: Bytes, known: Option<&str>) -> Result<String, S3Error> {
        self.call().await?;
        let (is_raced, is_reply_lost) = (self.fails(), self.fails());
        let mut store = self.store.lock();
        if is_raced {
            return Err(error(Class::Raced));
        }
        if store.objects.get(path).map(etag).as_deref() != known {
            store.situations.push("Conflict");
            return Err(error(Class::ConditionFailed));
        }
        let before = store.objects.insert(path.to_owned(), body.clone());
        store.writes.push((path.to_owned(), before, body.clone()));
        if is_reply_lost {
            store.situations.push("ReplyLost");
            return Err(error(Class::Unavailable));
        }
        Ok(etag(&body))
    }
}

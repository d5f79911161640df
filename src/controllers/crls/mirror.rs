//! Keeps the ledgers and one place in S3 in step. A list is read and merged before it is replaced,
//! and each write holds only if the object has not changed since, so no cluster undoes another's.

use std::collections::{BTreeMap, BTreeSet};

use bytes::Bytes;

use crate::authority::directory::Directory;
use crate::authority::ledger::Ledgers;
use crate::authority::revocation::bucket::{
    CrlLocation, FormerKeys, IssuerView, ListedCa, Object, PathToRoot,
};
use crate::authority::revocation::cas::CrlCa;
use crate::authority::revocation::file;
use crate::authority::revocation::lists::{LONGEST_LIST, Unusable, Verified};
use crate::authority::revocation::plan::Draft;
use crate::pki::ca_id::{CrlId, short_hash};
use crate::pki::certificate::{self, Certificate};
use crate::pki::crl::Crl;
use crate::pki::time::Time;
use crate::registry::Registry;
use crate::s3::{self, Class, S3Error};

/// Of a chain, or of the former keys. The longest chain has 16 CAs, and one with ML-DSA takes 10 KB.
const LONGEST_NOTE: usize = 192 << 10;
/// Each conflict means that another cluster's write has held.
const MOST_WRITES: usize = 4;

type Key = (CrlId, Object);

/// The calls to S3, which the simulation stands in for.
pub trait Bucket: Sync {
    fn listing(
        &self,
        folder: &str,
        most: usize,
    ) -> impl Future<Output = Result<Vec<s3::Listed>, S3Error>> + Send;

    /// An object of over `limit` bytes comes with no body.
    fn fetch(
        &self,
        path: &str,
        limit: usize,
    ) -> impl Future<Output = Result<Option<s3::Object>, S3Error>> + Send;

    /// Only if the object has that ETag, or with none only if it is missing. Gives the new ETag.
    fn write(
        &self,
        path: &str,
        body: Bytes,
        etag: Option<&str>,
    ) -> impl Future<Output = Result<String, S3Error>> + Send;
}

/// What was last seen at one place. An object with no ETag was missing.
#[derive(Default)]
pub struct Mirror {
    lists: BTreeMap<Key, SeenList>,
    chains: BTreeMap<CrlId, SeenChain>,
    former_keys: BTreeMap<CrlId, (Option<String>, FormerKeys)>,
    /// The issuer's earlier CAs that only the bucket remembers, as after the cluster was rebuilt.
    former: Vec<CrlCa>,
    /// The last reading ended well.
    pub is_read: bool,
    /// The digest of the `IssuerView` by which the chains were judged.
    digest: [u8; 16],
    /// What the last reading passed over, beside lists.
    skipped: Vec<String>,
}

#[derive(Default)]
struct SeenList {
    etag: Option<String>,
    /// Of its DER, once all that it says is in the ledger.
    merged: Option<[u8; 16]>,
    /// Its signature holds.
    is_genuine: bool,
    fault: Option<String>,
    /// The list that we have stays until then.
    needless_until: Option<Time>,
}

struct SeenChain {
    etag: Option<String>,
    trust: Option<PathToRoot>,
}

/// One issuer's reading of one place in S3, or its writing to it.
pub struct BucketSync<'a, B> {
    pub mirror: &'a mut Mirror,
    pub bucket: &'a B,
    pub place: &'a CrlLocation,
    pub view: &'a IssuerView<'a>,
    pub registry: &'a Registry,
}

fn hash(crl: &Crl) -> [u8; 16] {
    short_hash(&[crl.der()])
}

fn verify(object: Object, body: &Bytes, ca: &Certificate) -> Result<Verified, Unusable> {
    let der = match object {
        Object::Pem => Crl::split_pem(&String::from_utf8_lossy(body)).map(|all| all.concat()),
        _ => Ok(body.to_vec()),
    };
    Verified::new(der.map_err(|_| Unusable::Damaged)?, [ca])
}

impl Mirror {
    /// Whether the issuer's CAs or roots have changed since the last reading.
    pub fn is_behind(&self, view: &IssuerView<'_>) -> bool {
        self.digest != view.digest()
    }

    /// A CA's first list is empty, so it waits until the bucket is known to have none.
    pub fn allows(&self, draft: &Draft) -> bool {
        draft.before.is_some() || (self.is_read && self.has_none_of(draft.ca.id))
    }

    fn has_none_of(&self, id: CrlId) -> bool {
        let is_missing =
            |object| (self.lists.get(&(id, object))).is_some_and(|seen| seen.etag.is_none());
        is_missing(Object::Der) && is_missing(Object::Pem)
    }

    /// The former CAs that have signed a list. Anyone can put a certificate for our key in the bucket.
    pub fn former(&self, ledgers: &Ledgers) -> Vec<CrlCa> {
        let signed = self.former.iter().filter(|ca| ledgers.get(ca.id).is_some());
        signed.cloned().collect()
    }

    /// The CAs that lead to one of the issuer's roots.
    pub fn certificates(&self) -> impl Iterator<Item = Certificate> {
        let all = self.chains.values();
        all.filter_map(|chain| chain.trust.as_ref()?.certificate.clone())
    }

    /// The CAs whose lists were read.
    pub fn ids(&self) -> BTreeSet<CrlId> {
        self.lists.keys().map(|(id, _)| *id).collect()
    }

    /// What is there and was not taken in, each as a sentence.
    pub fn faults(&self, place: &CrlLocation) -> Vec<String> {
        let of_lists = self.lists.iter().filter_map(|((id, object), seen)| {
            let url = place.location.url_of(&object.path(*id));
            Some(format!(
                "{url} {}, so it is not used; restore an earlier version of it, or delete it",
                seen.fault.as_ref()?
            ))
        });
        of_lists.chain(self.skipped.iter().cloned()).collect()
    }
}

impl<B: Bucket> BucketSync<'_, B> {
    /// Takes in every list that has changed.
    pub async fn pull(&mut self) -> Result<(), S3Error> {
        self.mirror.is_read = false;
        self.mirror.skipped.clear();
        let is_followed = self.place.is_followed;
        if is_followed && self.mirror.former_keys.is_empty() {
            self.mirror.former = self.view.remembered(&self.registry.ledgers());
        }
        let etags = self.etags().await?;
        self.forget_changed(&etags);
        if is_followed {
            self.find_former().await?;
        }
        let members = self.members();
        for member in &members {
            for object in [Object::Der, Object::Pem] {
                if !self.mirror.lists.contains_key(&(member.id, object)) {
                    self.read_list(member, object).await?;
                }
            }
        }
        let is_other = |id: &CrlId| members.iter().all(|member| member.id != *id);
        let listed = etags.keys().filter(|(_, object)| *object == Object::Der);
        let others: Vec<_> = listed.map(|(id, _)| *id).filter(is_other).collect();
        for id in others.into_iter().filter(|_| is_followed) {
            match self.follow(id).await {
                Err(error) if error.class.is_transient() => return Err(error),
                Err(error) => self.mirror.skipped.push(error.to_string()),
                Ok(()) => {}
            }
        }
        self.mirror.skipped.truncate(1);
        self.mirror.is_read = true;
        Ok(())
    }

    /// Writes what the bucket lacks.
    pub async fn push(&mut self) -> Result<(), S3Error> {
        let mut outcome = Ok(());
        // Its own first, since they matter most.
        for member in self.members().iter().rev() {
            match self.publish(member).await {
                Err(error) if error.class == Class::Unavailable => return Err(error),
                // A cluster needs no right to write an outside CA's files.
                Err(error) if error.class == Class::Denied && member.renewed.is_none() => {}
                published => outcome = outcome.and(published),
            }
        }
        if self.place.is_named {
            self.write_former().await?;
            for id in self.others() {
                match self.put_back(id).await {
                    Err(error) if error.class == Class::Unavailable => return Err(error),
                    // That is for its own cluster to mend, and we need no right to.
                    Ok(()) | Err(_) => {}
                }
            }
        }
        outcome
    }

    /// The CAs whose lists go into `ca.crl` beside those of the issuer's chains. One whose files were
    /// deleted or damaged stays for as long as its last list is valid.
    pub fn others(&self) -> Vec<CrlId> {
        let (ledgers, now) = (self.registry.ledgers(), self.view.now);
        // One whose root we no longer have counts only once KMS has shown that its key is ours.
        let is_former = |id: &CrlId| {
            self.mirror.former.iter().any(|ca| ca.id == *id)
                && (ledgers.get(*id)).is_some_and(|one| one.is_former_of(&self.view.issuer.id))
        };
        let is_wanted = |id: &CrlId| {
            let trust = self
                .mirror
                .chains
                .get(id)
                .and_then(|one| one.trust.as_ref());
            ledgers.get(*id).is_some_and(|ledger| match trust {
                _ if is_former(id) => true,
                Some(trust) => trust.holds(&ledgers, now),
                None => ledger.crl.edition.next_update > now,
            })
        };
        let trusted = self.mirror.chains.iter();
        let trusted = trusted.filter_map(|(id, chain)| chain.trust.as_ref().map(|_| *id));
        let mut ids: BTreeSet<_> = trusted
            .chain(self.mirror.former.iter().map(|ca| ca.id).filter(is_former))
            .chain(file::other_cas(self.view.issuer, &ledgers))
            .filter(is_wanted)
            .collect();
        for member in &self.view.members {
            ids.remove(&member.id);
        }
        ids.into_iter().take(self.view.most_cas()).collect()
    }

    fn members(&self) -> Vec<ListedCa> {
        let former = self.mirror.former.iter().cloned().map(ListedCa::from);
        former.chain(self.view.members.iter().cloned()).collect()
    }

    async fn etags(&mut self) -> Result<BTreeMap<Key, String>, S3Error> {
        let most_cas = self.view.most_cas();
        let mut etags = BTreeMap::new();
        for (object, most) in [(Object::Der, 2 * most_cas), (Object::Chain, most_cas)] {
            let listed = self.bucket.listing(object.folder(), most + 1).await?;
            if listed.len() > most {
                self.mirror.skipped.push(format!(
                    "{} has the files of over {most_cas} CAs, and the rest are not read; delete those of CAs that are gone",
                    self.place.location
                ));
            }
            let known = |one: s3::Listed| Some((Object::at(&one.path)?, one.etag));
            etags.extend(listed.into_iter().filter_map(known));
        }
        Ok(etags)
    }

    fn forget_changed(&mut self, etags: &BTreeMap<Key, String>) {
        let (mirror, ledgers) = (&mut *self.mirror, self.registry.ledgers());
        let digest = self.view.digest();
        let has_same_roots = std::mem::replace(&mut mirror.digest, digest) == digest;
        mirror.chains.retain(|id, seen| {
            let is_used = etags.contains_key(&(*id, Object::Der));
            has_same_roots && is_used && seen.etag.as_ref() == etags.get(&(*id, Object::Chain))
        });
        // One that found no room is tried again, and so is one whose ledger was deleted.
        let now = Some(self.view.now);
        mirror.lists.retain(|key, seen| {
            let is_settled = seen.merged.is_some() || seen.needless_until > now;
            let is_done = is_settled && ledgers.get(key.0).is_some();
            seen.etag.is_some()
                && seen.etag.as_ref() == etags.get(key)
                && (is_done || !seen.is_genuine)
        });
    }

    async fn follow(&mut self, id: CrlId) -> Result<(), S3Error> {
        let is_wanted = |sync: &Self| {
            let trust = sync.mirror.chains.get(&id)?.trust.as_ref();
            Some(trust.is_some_and(|one| one.holds(&sync.registry.ledgers(), sync.view.now)))
        };
        let is_read = self.mirror.lists.contains_key(&(id, Object::Der));
        if is_wanted(self).is_none_or(|is_wanted| is_wanted && !is_read) {
            let certificate = self.read_chain(id).await?;
            if let Some(certificate) = certificate
                && !is_read
                && is_wanted(self) == Some(true)
            {
                let other = ListedCa::other(certificate);
                self.read_list(&other, Object::Der).await?;
            }
        }
        if is_wanted(self) != Some(true) {
            self.mirror.lists.remove(&(id, Object::Der));
        }
        Ok(())
    }

    /// Gives the CA's certificate, trusted or not.
    async fn read_chain(&mut self, id: CrlId) -> Result<Option<Certificate>, S3Error> {
        let path = Object::Chain.path(id);
        let found = self.bucket.fetch(&path, LONGEST_NOTE).await?;
        let chain = (found.as_ref()).and_then(|found| Certificate::parse_all(&found.body).ok());
        let chain = chain.filter(|chain| chain.first().is_some_and(|ca| CrlId::of(ca) == id));
        let seen = SeenChain {
            etag: found.map(|found| found.etag),
            trust: chain.as_ref().and_then(|chain| self.view.trust(chain)),
        };
        self.mirror.chains.insert(id, seen);
        Ok(chain.and_then(|chain| chain.into_iter().next()))
    }

    /// Takes it in, and gives it if it is genuine.
    async fn read_list(
        &mut self,
        ca: &ListedCa,
        object: Object,
    ) -> Result<Option<Verified>, S3Error> {
        let found = self
            .bucket
            .fetch(&object.path(ca.id), 2 * LONGEST_LIST)
            .await?;
        let list = (found.as_ref()).map(|found| verify(object, &found.body, &ca.certificate));
        let mut seen = SeenList {
            etag: found.map(|found| found.etag),
            ..SeenList::default()
        };
        match &list {
            Some(Ok(list)) => {
                seen.is_genuine = true;
                seen.needless_until = self.needless_until(list, ca);
                if seen.needless_until.is_none() {
                    seen.fault = self.take(list, ca).err();
                    seen.merged = seen.fault.is_none().then(|| hash(&list.crl));
                }
            }
            Some(Err(why)) => seen.fault = Some(why.to_string()),
            None => {}
        }
        self.mirror.lists.insert((ca.id, object), seen);
        Ok(list.and_then(Result::ok))
    }

    /// Not for the CAs of the issuer's own chains: ours are merged, and an outside CA's last word counts.
    fn needless_until(&self, list: &Verified, ca: &ListedCa) -> Option<Time> {
        if ca.renewed.is_some() || self.view.members.iter().any(|one| one.id == ca.id) {
            return None;
        }
        list.needless_until(self.registry.ledgers().get(ca.id)?, self.view.now)
    }

    fn take(&self, list: &Verified, ca: &ListedCa) -> Result<(), String> {
        // Merging it again would bring back the entries that have expired since.
        let mut copies = self
            .mirror
            .lists
            .range((ca.id, Object::Der)..=(ca.id, Object::Pem));
        let merged = Some(hash(&list.crl));
        if copies.any(|(_, seen)| seen.merged == merged) {
            return Ok(());
        }
        let (issuer, now) = (self.view.issuer, self.view.now);
        self.registry
            .take_crl(list, issuer, ca.renewed.as_ref(), now)?;
        match self.registry.ledgers().get(ca.id) {
            Some(ours) if list.is_within(ours) => Ok(()),
            _ => Err("has entries that this cluster's CRL cannot take".to_owned()),
        }
    }

    async fn publish(&mut self, ca: &ListedCa) -> Result<(), S3Error> {
        let is_given_up = !self.place.is_named && self.mirror.has_none_of(ca.id);
        if is_given_up || self.registry.ledgers().get(ca.id).is_none() {
            return Ok(());
        }
        // The chain comes first, since a list is of no use to other clusters without it.
        self.write_chain(ca).await?;
        if self.write_list(ca, Object::Der).await? {
            self.write_list(ca, Object::Pem).await?;
        }
        Ok(())
    }

    /// If the bucket has lost another cluster's list, ours may be the only copy from which it can be rebuilt.
    async fn put_back(&mut self, id: CrlId) -> Result<(), S3Error> {
        let Some(ours) = self.registry.ledgers().get(id).cloned() else {
            return Ok(());
        };
        let seen = self.mirror.lists.get(&(id, Object::Der));
        let may_stay = seen.is_some_and(|seen| {
            seen.merged == Some(hash(&ours.crl)) || seen.needless_until.is_some()
        });
        if may_stay || ours.crl.edition.next_update <= self.view.now {
            return Ok(());
        }
        match self.read_chain(id).await? {
            Some(certificate) => {
                let other = ListedCa::other(certificate);
                self.write_list(&other, Object::Der).await.map(drop)
            }
            None => {
                let (path, body) = (Object::Der.path(id), ours.crl.der().clone());
                self.write(&path, body, None).await.map(drop)
            }
        }
    }

    /// Clusters that share an intermediate's key have a certificate each, and the youngest stays.
    async fn write_chain(&mut self, ca: &ListedCa) -> Result<(), S3Error> {
        if !self.mirror.chains.contains_key(&ca.id) {
            self.read_chain(ca.id).await?;
        }
        let chain = self.view.chain_of(&ca.certificate);
        let trust = self.view.trust(&chain);
        let since = |trust: &Option<PathToRoot>| trust.as_ref().map(|trust| trust.since);
        let is_outdated =
            |seen: &SeenChain| seen.etag.is_none() || since(&seen.trust) < since(&trust);
        let Some(seen) = self.mirror.chains.remove(&ca.id) else {
            return Ok(());
        };
        if !is_outdated(&seen) {
            self.mirror.chains.insert(ca.id, seen);
            return Ok(());
        }
        let (path, body) = (Object::Chain.path(ca.id), certificate::to_pem(&chain));
        if let Some(etag) = self.write(&path, body.into(), seen.etag.as_deref()).await? {
            let etag = Some(etag);
            self.mirror.chains.insert(ca.id, SeenChain { etag, trust });
        }
        Ok(())
    }

    /// None if another cluster wrote it first. The next reading then shows whether that will do.
    async fn write(
        &self,
        path: &str,
        body: Bytes,
        etag: Option<&str>,
    ) -> Result<Option<String>, S3Error> {
        let mut written = self.bucket.write(path, body.clone(), etag).await;
        if written
            .as_ref()
            .is_err_and(|error| error.class == Class::Raced)
        {
            written = self.bucket.write(path, body, etag).await;
        }
        match written {
            Err(error) if error.class.is_conflict() => Ok(None),
            written => written.map(Some),
        }
    }

    /// False if the bucket's list must stay, until one is signed that has all that it says.
    async fn write_list(&mut self, ca: &ListedCa, object: Object) -> Result<bool, S3Error> {
        let (key, registry) = ((ca.id, object), self.registry);
        let ours = || registry.ledgers().get(ca.id).cloned();
        let is_stored = |mirror: &Mirror| {
            let merged = mirror.lists.get(&key).and_then(|seen| seen.merged);
            merged == ours().map(|ours| hash(&ours.crl))
        };
        let mut writes = 0;
        while !is_stored(self.mirror) {
            let theirs = self.read_list(ca, object).await?;
            let (Some(ours), Some(seen)) = (ours(), self.mirror.lists.get(&key)) else {
                return Ok(false);
            };
            if theirs.is_some_and(|theirs| seen.merged.is_none() || !theirs.gives_way_to(&ours)) {
                return Ok(is_stored(self.mirror));
            }
            let body = match object {
                Object::Pem => ours.crl.to_pem().into(),
                _ => ours.crl.der().clone(),
            };
            writes += 1;
            let (path, etag) = (object.path(ca.id), seen.etag.clone());
            let etag = match self.bucket.write(&path, body, etag.as_deref()).await {
                Err(error) if error.class.is_conflict() && writes < MOST_WRITES => continue,
                written => written?,
            };
            let seen = SeenList {
                etag: Some(etag),
                merged: Some(hash(&ours.crl)),
                is_genuine: true,
                ..SeenList::default()
            };
            self.mirror.lists.insert(key, seen);
            break;
        }
        Ok(true)
    }

    /// While the bucket has lost its notes, what we read before stands, and is written back.
    async fn find_former(&mut self) -> Result<(), S3Error> {
        let (mut notes, mut keys) = (BTreeMap::new(), FormerKeys::new());
        for id in self.view.live() {
            let path = Object::Former.path(id);
            let found = self.bucket.fetch(&path, LONGEST_NOTE).await?;
            let stored: Option<FormerKeys> =
                (found.as_ref()).and_then(|one| serde_json::from_slice(&one.body).ok());
            let remembered = || self.view.former_keys(id, &self.mirror.former);
            keys.extend(stored.clone().unwrap_or_else(remembered));
            notes.insert(id, (found.map(|one| one.etag), stored.unwrap_or_default()));
        }
        let mut former = Vec::new();
        for (id, key_arn) in self.view.forgotten(&keys) {
            let known = self.mirror.former.iter().find(|ca| ca.id == id);
            let certificate = match known.map(|ca| ca.certificate.clone()) {
                Some(known) => Some(known),
                None => self.read_chain(id).await?,
            };
            former.extend(certificate.and_then(|ca| self.view.former(&ca, key_arn)));
        }
        (self.mirror.former, self.mirror.former_keys) = (former, notes);
        Ok(())
    }

    async fn write_former(&mut self) -> Result<(), S3Error> {
        for (id, (etag, stored)) in self.mirror.former_keys.clone() {
            let wanted = self.view.former_keys(id, &self.mirror.former);
            if wanted != stored {
                let (path, body) = (Object::Former.path(id), serde_json::json!(wanted));
                let written = self.write(&path, body.to_string().into(), etag.as_deref());
                if let Some(etag) = written.await? {
                    self.mirror.former_keys.insert(id, (Some(etag), wanted));
                }
            }
        }
        Ok(())
    }
}

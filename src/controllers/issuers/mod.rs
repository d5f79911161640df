//! Reconciles KMSIssuers and KMSClusterIssuers: gather the facts, plan, store the outcome, cache the signer.

mod actions;
mod bundle_bucket;
mod bundles;
mod clock;
pub mod cluster_bundle;
mod config_map;
mod counts;
mod dry_run;
mod keyrings;
mod large;
mod lookups;
mod memory;
mod migration;
mod regions;
pub mod triggers;

use std::sync::Arc;
use std::time::Duration;

use self::actions::Actions;
use self::cluster_bundle::ClusterBundles;
use self::keyrings::Keyrings;
use self::lookups::{Lookups, REFUSAL_INTERVAL};
use self::memory::Memory;
use self::triggers::Triggers;
use crate::api::id::{Id, Kind};
use crate::api::issuer::IssuerSpec;
use crate::api::issuer_status::IssuerStatus;
use crate::api::reason::Reason;
use crate::api::stored::Issuer;
use crate::authority::ca::spec;
use crate::authority::issuer::Outcome;
use crate::authority::issuer::cached_signer::CachedSigner;
use crate::authority::key_name::KeyLookupState;
use crate::authority::limits;
use crate::authority::problem::Problem;
use crate::authority::settings::Settings;
use crate::cluster::access;
use crate::registry::{Availability, Object, Store};
use crate::runtime::clock::time_until;
use crate::runtime::events::Notice;
use crate::runtime::kube_api::ApiError;
use crate::runtime::lifecycle::Lifecycle;
use crate::runtime::queue::{Next, Reconciler};
use crate::runtime::status::Guard;
use crate::signer::{self, Signer};
use crate::telemetry::metrics::{IssuerGauge, METRICS};
use crate::{aws, kms};

/// Secrets are read by name and never watched, so this is how soon an edit takes effect.
const SECRET_INTERVAL: Duration = Duration::from_secs(15);

type IssuerObject<'a> = Object<'a, IssuerSpec, IssuerStatus>;

/// The controller of both kinds of issuer.
pub struct Issuers {
    store: Store,
    kms: Arc<kms::Clients>,
    settings: Settings,
    key_check_interval: Duration,
    triggers: Arc<Triggers>,
    cluster_bundles: ClusterBundles,
    pub keyrings: Keyrings,
}

impl Issuers {
    /// Before the registry is filled, so that no issuer is missed.
    pub fn new(
        store: Store,
        kms: Arc<kms::Clients>,
        settings: Settings,
        key_check_interval: Duration,
    ) -> Arc<Self> {
        let triggers = Arc::new(Triggers::default());
        let listener = triggers.clone();
        store
            .registry
            .subscribe(move |registry, change| listener.notice(registry, change));
        Arc::new(Self {
            keyrings: Keyrings::new(&store, &settings.cluster_resource_namespace),
            store,
            kms,
            settings,
            key_check_interval,
            triggers,
            cluster_bundles: ClusterBundles::default(),
        })
    }

    pub async fn run(self: Arc<Self>, config_map_namespaces: &[String], lifecycle: &Lifecycle) {
        let (shutdown, triggers) = (&lifecycle.shutdown, &self.triggers);
        let namespaced = async {
            shutdown
                .run_until_cancelled(self.store.registry.claims_looked_up())
                .await;
            triggers.namespaced.run(self.clone(), lifecycle).await;
        };
        let noted = |id: Id| self.store.registry.note_config_map(&id);
        let home = &self.settings.cluster_resource_namespace;
        let config_maps = config_map::watch(&self.store.client, config_map_namespaces, home, noted);
        let cluster_bundles = self.cluster_bundles.watch(&self.store.client, || {
            triggers.wake_each(&self.store.registry, |issuer| {
                issuer.id.kind == Kind::ClusterIssuer
                    && spec::has_cluster_trust_bundle(&issuer.spec)
            });
        });
        tokio::join!(
            triggers.cluster_issuers.run(self.clone(), lifecycle),
            shutdown.run_until_cancelled(cluster_bundles),
            shutdown.run_until_cancelled(self.keyrings.migrate()),
            namespaced,
            shutdown.run_until_cancelled(clock::watch(triggers, &self.store.registry)),
            shutdown.run_until_cancelled(config_maps),
        );
    }
}

impl Reconciler for Issuers {
    type Key = Id;
    type Memory = Memory;

    async fn reconcile(&self, id: &Id, memory: &mut Memory) -> Result<Next, ApiError> {
        let _turn = large::await_turn(id, &self.store.registry).await;
        let must_recheck = self.triggers.keys_to_recheck.lock().remove(id);
        self.triggers.awaiting_claims.lock().remove(id);
        let Some(mut object) = self.store.open(id) else {
            METRICS.forget_issuer(id.metric_labels());
            *memory = Memory::default();
            return self.keyrings.delete_if_ended(id).await;
        };
        let issuer: Arc<Issuer> = object.get();
        if let Some(problem) = limits::why_unread(&issuer) {
            return self.give_up(&mut object, problem).await;
        }
        let entropy = match signer::entropy() {
            Ok(entropy) => entropy,
            Err(error) => return self.give_up(&mut object, error.into()).await,
        };

        memory.begin_reconcile(&issuer, must_recheck || aws::clock::needs_a_reply());
        let home = &self.settings.cluster_resource_namespace;
        let mut actions = Actions {
            issuers: self,
            issuer: &issuer,
            access: access::read(&self.store.client, &issuer, home).await?,
            memory,
            config_map: None,
            cluster_bundle: None,
        };
        let outcome = actions.run(entropy).await?;
        let cached = reachable(&outcome, &actions).await;
        self.store(&mut object, &outcome, cached).await?;
        announce(&object, &issuer, &outcome).await;

        let secret = issuer.spec.credentials_secret_ref.as_ref();
        let pauses = [
            self.review_refusal(id, &mut memory.lookups).await,
            memory.lookups.end_reconcile(),
            (memory.bucket.as_mut()).map(|bucket| bucket.end_reconcile(&outcome)),
            outcome.deadline.map(time_until),
            secret.map(|_| SECRET_INTERVAL),
        ];
        let pause = pauses
            .into_iter()
            .flatten()
            .min()
            .unwrap_or(self.key_check_interval);
        Ok(if outcome.is_troubled {
            Next::RetryWithin(pause)
        } else {
            Next::After(pause)
        })
    }
}

impl Issuers {
    /// Lifts a refusal that has been mended since its requests went. Gives the time until the next look.
    async fn review_refusal(&self, id: &Id, lookups: &mut Lookups) -> Option<Duration> {
        let registry = &self.store.registry;
        registry.refusal(id)?;
        if let Availability::Ready(signer) = registry.signer(id)
            && lookups.is_dry_run_due()
            && signer.key.try_signing().await.is_ok()
        {
            registry.clear_refusal(id);
        }
        Some(REFUSAL_INTERVAL)
    }

    /// Signing stops even if the status cannot be written; it starts only once it is.
    async fn store(
        &self,
        object: &mut IssuerObject<'_>,
        outcome: &Outcome,
        cached: CachedSigner<Signer>,
    ) -> Result<(), ApiError> {
        let (registry, issuer) = (&self.store.registry, object.get());
        let id = &issuer.id;
        if outcome.awaits_claims {
            self.triggers.awaiting_claims.lock().insert(id.clone());
        }
        if let Err(why) = &cached.signer {
            registry.set_signer(id, CachedSigner::none(&issuer, why));
        }
        if let Err(error) = object
            .write_status(&outcome.status, Guard::SameVersion)
            .await
        {
            if !error.is_overtaken() && matches!(registry.signer(id), Availability::Undecided) {
                let message = format!(
                    "its status could not be stored ({error}); if the object is too large, shorten its spec"
                );
                let problem =
                    Problem::of_api_call(Reason::StatusUnwritable, message, error.is_outage());
                self.give_up(object, problem).await?;
            }
            return Err(error);
        }
        registry.set_lookup_state(&issuer, outcome.lookup_state);
        registry.set_signer(id, cached);
        // A claim that came during the write could not know that it bears on this issuer.
        if matches!(registry.signer(id), Availability::Undecided) {
            self.triggers.wake(id.clone());
        }
        report_metrics(id, Some(outcome));
        counts::report(id, outcome.status.certificates);
        Ok(())
    }

    /// For an issuer that cannot be planned or stored: it says why, and keeps all else as it is.
    async fn give_up(
        &self,
        object: &mut IssuerObject<'_>,
        problem: Problem,
    ) -> Result<Next, ApiError> {
        let (registry, issuer) = (&self.store.registry, object.get());
        if issuer.is_set_aside() && registry.has_room_for(&issuer) {
            object.refresh().await?;
            return Ok(Next::RetryWithin(self.key_check_interval));
        }
        registry.set_signer(&issuer.id, CachedSigner::none(&issuer, &problem.message));
        registry.set_lookup_state(&issuer, KeyLookupState::Answered);
        report_metrics(&issuer.id, None);
        object.report(problem).await?;
        Ok(Next::RetryWithin(self.key_check_interval))
    }
}

/// The planner's signer, with a client for its key.
async fn reachable(outcome: &Outcome, actions: &Actions<'_>) -> CachedSigner<Signer> {
    let signer = async {
        let ca = outcome.cached.signer.clone()?;
        let key = actions
            .ca_key(ca.key.clone())
            .await
            .map_err(|problem| problem.message)?;
        let keyring = outcome.keyring.clone();
        Ok(Arc::new(Signer { keyring, ca, key }))
    };
    CachedSigner {
        versions: outcome.cached.versions.clone(),
        tenant: outcome.cached.tenant.clone(),
        revocation_snapshot: outcome.cached.revocation_snapshot.clone(),
        signer: signer.await,
    }
}

async fn announce(object: &IssuerObject<'_>, before: &Issuer, outcome: &Outcome) {
    let mut notices = outcome.notices.clone();
    if let Some(problem) = &outcome.unpublished
        && outcome.readiness.adds(&problem.message, before.ready())
    {
        notices.push(Notice::warning(problem.reason.as_str(), &problem.message));
    }
    notices.extend(regions::notices(before, outcome));
    for notice in notices {
        object.notify(notice).await;
    }
    // The condition has the counts, and an Event for each would bury the others.
    let has_same_reason = before
        .current_ready()
        .is_some_and(|ready| ready.has_reason(outcome.readiness.reason));
    if !has_same_reason || before.status.certificates == outcome.status.certificates {
        object.announce(before, &outcome.readiness).await;
    }
}

/// With no `outcome`, the issuer is not ready and has no CA.
fn report_metrics(id: &Id, outcome: Option<&Outcome>) {
    let is_ready = outcome.is_some_and(|one| one.readiness.ready);
    let is_blocked = outcome.is_some_and(|one| one.readiness.reason == Reason::ChangeBlocked);
    let ca = outcome.and_then(|one| one.keyring.current.as_ref());
    let staged = outcome.and_then(|one| one.keyring.staged.as_ref());
    let start = ca.map(|ca| ca.chain.certificate().validity.not_before.unix());
    let end = ca.map(|ca| ca.chain.not_after().unix());
    let switch = staged.map(|staged| staged.signs_at.unix());
    for (gauge, value) in [
        (IssuerGauge::IssuerReady, Some(is_ready.into())),
        (IssuerGauge::IssuerBlocked, Some(is_blocked.into())),
        (IssuerGauge::CaNotBeforeTimestampSeconds, start),
        (IssuerGauge::CaExpirationTimestampSeconds, end),
        (IssuerGauge::RotationSwitchTimestampSeconds, switch),
    ] {
        METRICS.set_issuer_gauge(id.metric_labels(), gauge, value);
    }
    regions::report_metrics(id, outcome.and_then(|one| one.regions.as_ref()));
}

//! KMSRevocations that hold the certificate.

use super::*;
use crate::authority::revocation::lists::Verified;
use crate::pki::certificate::Certificate;
use crate::pki::testing::csr_params;
use crate::pki::unsigned::{Issuer, Urls};

impl Cluster {
    /// One that this cluster has never seen.
    fn sign_for(&self, namespace: &str, number: u32, key: &TestKey) -> Certificate {
        let mut params = csr_params(&["DNS:a.test"]);
        let serial = hex::decode(self.serial_for(namespace, number).to_string()).unwrap();
        params.serial_number = Some(serial.into());
        params.not_after = rcgen::date_time_ymd(2030, 7, 1);
        let mut ca = csr_params(&[]);
        let name = rcgen::DnValue::PrintableString("ca".try_into().unwrap());
        ca.distinguished_name.push(rcgen::DnType::CommonName, name);
        let made = params.signed_by(&key.pair, &rcgen::Issuer::new(ca, &self.key.pair));
        Certificate::parse_all(made.unwrap().pem().as_bytes())
            .unwrap()
            .remove(0)
    }

    fn revoke_pem(&mut self, namespace: &str, pem: &str, reason: &str) {
        self.revoke(namespace, "", reason);
        let spec = &mut Arc::make_mut(self.revocations.last_mut().unwrap()).spec;
        (spec.serial_number, spec.certificate) = (None, Some(pem.to_owned()));
    }
}

#[test]
fn a_certificate_brings_its_key_and_its_end_however_it_was_pasted() {
    let (mut cluster, leaked) = (Cluster::new(TestKey::p256()), TestKey::p256());
    let leaf = cluster.sign_for("a", 1, &leaked);
    let (pem, root) = (leaf.to_pem(), cluster.ca.chain.certificate().to_pem());
    for text in [
        pem.replace('\n', "\r\n"),
        format!("subject=\n\n{pem}\n"),
        format!("{root}{pem}"),
    ] {
        cluster.revoke_pem("a", &text, "keyCompromise");
    }
    assert_eq!(cluster.reconcile(), ["Revoked"; 3]);
    let (ledger, serial) = (cluster.ledger(), Serial::of(&leaf).unwrap());
    assert_eq!(ledger.listed[&serial].not_after, at("2030-07-01"));
    assert!(ledger.barred_keys.contains(&KeyMark::of(leaked.public())));
    let shown = &cluster.revocations[0].status.serial_number;
    assert_eq!(*shown, Some(serial.to_string()));
}

#[test]
fn a_certificate_counts_only_with_its_cas_signature_and_from_its_own_namespace() {
    let (mut cluster, key) = (Cluster::new(TestKey::p256()), TestKey::p256());
    let genuine = cluster.sign_for("a", 1, &key).to_pem();
    let real_key = std::mem::replace(&mut cluster.key, TestKey::p256());
    let forged = cluster.sign_for("a", 2, &key).to_pem();
    cluster.key = real_key;
    let root = |key: &TestKey| {
        let chain = key.root(&profile("ca"), during("2030-02-01", "2031-01-01"));
        chain.certificate().to_pem()
    };
    let rows = [
        ("b", genuine.clone(), "NotAllowed"),
        ("a", forged.clone(), "InvalidSpec"),
        ("system", forged.clone(), "InvalidSpec"),
        ("system", root(&cluster.key), "NotAllowed"),
        ("system", format!("{genuine}{forged}"), "InvalidSpec"),
        ("system", genuine[..200].to_owned(), "InvalidSpec"),
        ("system", key.pair.serialize_pem(), "InvalidSpec"),
    ];
    for (namespace, pem, _) in &rows {
        cluster.revoke_pem(namespace, pem, "keyCompromise");
    }
    for _ in 0..2 {
        assert_eq!(cluster.reconcile(), rows.each_ref().map(|row| row.2));
    }
    assert!(cluster.ledger().listed.is_empty() && cluster.ledger().barred_keys.is_empty());
}

#[test]
fn a_certificate_of_another_cluster_under_our_root_has_its_key_refused() {
    let [top, ours, theirs, stranger, leaked, other] = std::array::from_fn(|_| TestKey::p256());
    let years = during("2030-01-01", "2033-01-01");
    let [root, foreign] = [&top, &stranger].map(|key| key.root(&profile("root"), years));
    let sibling = top.child(&root, &profile("ca"), &theirs, years);
    // `child` gives each the same serial, and an issuer's own is refused.
    let signer = Issuer {
        chain: &root,
        key: &top.signing,
        urls: &Urls::default(),
        backdate: Duration::ZERO,
    };
    let unsigned = (profile("ca").intermediate(ours.public(), years, signer, &[0x55; 20])).unwrap();
    let own = root.extended(top.certify(unsigned));
    let impostor = stranger.child(&foreign, &profile("ca"), &theirs, years);
    let mut cluster = Cluster::with_chain(ours, own);
    let below = |key| theirs.child(&sibling, &profile("below"), key, years);
    let (leaf, spared) = (below(&leaked), below(&other));
    let pem = |chains: &[&Chain]| -> String {
        chains
            .iter()
            .map(|one| one.certificate().to_pem())
            .collect()
    };
    let mut damaged = spared.certificate().der().to_vec();
    *damaged.last_mut().unwrap() ^= 1;
    let damaged = crate::pki::pem::encode("CERTIFICATE", &damaged);
    let rows = [
        ("system", pem(&[&leaf, &sibling]), "OtherCA"),
        ("system", pem(&[&leaf]), "NotAllowed"),
        ("a", pem(&[&spared, &sibling]), "NotAllowed"),
        ("system", pem(&[&spared, &impostor]), "NotAllowed"),
        ("system", damaged + &pem(&[&sibling]), "InvalidSpec"),
        ("system", pem(&[&sibling]), "NotAllowed"),
    ];
    for (namespace, pem, _) in &rows {
        cluster.revoke_pem(namespace, pem, "keyCompromise");
    }
    for _ in 0..2 {
        assert_eq!(cluster.reconcile(), rows.each_ref().map(|row| row.2));
    }
    assert!(cluster.ledger().listed.is_empty());
    let barred = Vec::from_iter(cluster.ledger().barred_keys.iter().copied());
    assert_eq!(barred, [KeyMark::of(leaked.public())]);

    // With the CA in the bucket, the certificate will do alone, and waits for that CA's list.
    let id = issuer("ca", json!({}), json!({})).id;
    cluster.registry.change_crl_report(&id, |report| {
        report.others = Some(vec![CrlId::of(sibling.certificate())]);
        report.other_certificates = vec![sibling.certificate().clone()];
    });
    assert_eq!(cluster.reconcile()[..2], ["Pending"; 2]);
}

#[test]
fn a_tenant_brings_back_no_expired_entry_by_calling_the_ca_its_former_one() {
    let mut cluster = Cluster::new(TestKey::p256());
    let pem = cluster.sign_for("a", 1, &TestKey::p256()).to_pem();
    cluster.revoke_pem("a", &pem, "superseded");
    cluster.reconcile();
    let ca = cluster.ca.chain.certificate().clone();
    let earlier = Verified::new(cluster.ledger().crl.der().to_vec(), [&ca]).unwrap();
    for day in ["2030-07-03", "2030-07-06"] {
        cluster.now = at(day);
        cluster.reconcile();
    }
    let tenant = issuer("a/ca", json!({}), json!({}));
    let claimed = cas::CrlCa {
        is_from_bucket: true,
        ..cas::CrlCa::new(&ca, String::new(), tenant.id.namespace.clone())
    };
    let taken = (cluster.registry).take_crl(&earlier, &tenant, Some(&claimed), cluster.now);
    assert_eq!((taken, cluster.ledger().entries().count()), (Ok(()), 0));
}

//! Histories that chance seldom comes to.

use super::*;

impl History {
    fn cut_off(&mut self, indexes: &[usize]) {
        for (index, cluster) in self.clusters.iter_mut().enumerate() {
            cluster.is_cut_off = indexes.contains(&index);
        }
    }

    fn pass(&mut self, hours: u64) {
        self.now = self.now.plus(Duration::from_hours(hours));
        (0..2).for_each(|_| self.round());
    }

    fn list_in(&self, index: usize, name: &str) -> List {
        List::in_file(&self.clusters[index].file)[name].clone()
    }
}

#[test]
fn a_third_cluster_keeps_what_a_cluster_that_was_behind_has_missed() {
    let mut history = History::new(0);
    history.cut_off(&[1]);
    history.revoke(0);
    history.pass(0);
    history.cut_off(&[0, 1]);
    history.pass(50);
    let id = CrlId::of(history.clusters[0].certificate());
    for object in [Object::Der, Object::Pem] {
        history.store.lock().objects.remove(&object.path(id));
    }
    history.cut_off(&[0, 2, 3]);
    history.pass(0);
    history.cut_off(&[0]);
    history.pass(1);
    let (behind, third) = (history.list_in(1, "CN=ca 0"), history.list_in(2, "CN=ca 0"));
    assert!(behind.serials.is_empty() && behind.number > third.number);
    assert_eq!(third.serials.len(), 1);

    // Entries also leave when they expire, so the list that it keeps must not run out.
    history.has_lost_data = true;
    history.pass(34);
    assert!(history.list_in(2, "CN=ca 0").number >= behind.number);
    history.settle();
}

#[test]
fn a_rebuilt_cluster_renews_its_former_list_after_a_restart_without_s3() {
    let mut history = History::new(0);
    history.rebuild(3);
    history.settle();
    history.cut_off(&[3]);
    history.clusters[3].restart();
    history.pass(200);
    assert!(history.list_in(3, "CN=ca 3").ends > history.now);
}

#[test]
fn a_namesake_that_the_bucket_calls_a_former_ca_revokes_nothing() {
    let (mut history, thief) = (History::new(0), TestKey::p256());
    let chain = thief.root(&profile("ca 1"), during("2029-06-01", "2035-01-01"));
    let (namesake, entry) = (chain.certificate(), history.entry(FORGED.parse().unwrap()));
    let unsigned = (history.edition(1)).listing([entry], namesake, &thief.signing);
    let unsigned = unsigned.unwrap();
    let signature = thief.pair.sign(unsigned.bytes()).unwrap();
    let (id, crl) = (CrlId::of(namesake), unsigned.into_crl(&signature).unwrap());
    history.put(Object::Der.path(id), crl.der().clone());
    history.put(Object::Chain.path(id), namesake.to_pem());
    let former = serde_json::json!({id.to_string(): aws::arn(1)});
    let victim = CrlId::of(history.clusters[2].certificate());
    history.put(Object::Former.path(victim), former.to_string());
    history.pass(100);
    assert!(history.clusters[2].config_maps.contains_key(&id));
    assert!(!history.clusters[2].file.contains(&crl.to_pem()));
    assert!(history.list_in(2, "CN=ca 1").serials.is_empty());
}

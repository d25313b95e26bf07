//! Who may submit and administer, and through which ancestor.

use queuewright_schema::{
    Document, Environment, SchedulerKind,
    access::{Grant, Right},
};

use crate::support::{newest, sample};

/// Who may submit to a queue, and who may administer it.
fn admitted(document: &Document, environment: &Environment, queue: &str) -> [String; 2] {
    let access = document.scheduler().access(document.model(), environment);
    Right::BOTH.map(|right| access.admitted(document.model().find(queue).unwrap().id, right).words())
}

const QUEUES: &str = "
partitions:
  - name: default
    queues:
      - name: root
        adminacl: ' platform'
        queues:
          - name: ml
            submitacl: 'trainer,system:serviceaccount:ml:bot research'
            queues: [{name: training, submitacl: etl-bot}, {name: idle}]
          - {name: open, submitacl: '*'}
";

#[test]
fn yunikorn_adds_access_on_the_way_down_and_drops_invalid_names() {
    let (document, environment) = (Document::parse(SchedulerKind::Yunikorn, QUEUES), newest(SchedulerKind::Yunikorn));
    let admitted = |queue| admitted(&document, &environment, queue);
    assert_eq!(
        admitted("root.ml.training"),
        ["users etl-bot, trainer and groups platform, research", "group platform"]
    );
    assert_eq!(admitted("root.ml.idle")[0], "user trainer and groups platform, research");
    assert_eq!(admitted("root.open"), ["everyone", "group platform"]);
}

#[test]
fn a_user_is_admitted_through_the_nearest_list_that_names_them() {
    let document = Document::parse(SchedulerKind::Yunikorn, QUEUES);
    let access = document.scheduler().access(document.model(), &newest(SchedulerKind::Yunikorn));
    let deciding = access.of_user("analyst", &["research".to_owned()], Right::Submit);
    let through = |queue| deciding[document.model().find(queue).unwrap().id].map(Grant::origin);
    assert_eq!(through("root"), None);
    assert_eq!(through("root.ml.training").unwrap(), "`submitacl` of root.ml");
    assert_eq!(through("root.open").unwrap(), "`submitacl` of root.open");
    assert!(access.of_user("analyst", &["research".to_owned()], Right::Administer).iter().all(Option::is_none));
}

#[test]
fn yarns_root_admits_everyone_until_both_of_its_lists_are_set() {
    let fair = |root: &str| {
        let queue = "<queue name='ml'><aclSubmitApps>trainer, ml</aclSubmitApps></queue>";
        Document::parse(
            SchedulerKind::Fair,
            format!("<allocations><queue name='root'>{root}{queue}</queue></allocations>"),
        )
    };
    let environment = newest(SchedulerKind::Fair);
    let submit = "<aclSubmitApps> </aclSubmitApps>";
    assert_eq!(admitted(&fair(submit), &environment, "root.ml"), ["everyone", "everyone"]);
    let both = fair(&format!("{submit}<aclAdministerApps>yarn</aclAdministerApps>"));
    assert_eq!(admitted(&both, &environment, "root.ml"), ["users trainer, yarn and group ml", "user yarn"]);
}

#[test]
fn capacity_admits_everyone_while_access_lists_are_off() {
    let (document, mut environment) = (sample(SchedulerKind::Capacity), newest(SchedulerKind::Capacity));
    assert_eq!(admitted(&document, &environment, "root"), ["user yarn and group platform"; 2]);
    environment.site.insert("yarn.acl.enable".into(), "false".into());
    assert_eq!(admitted(&document, &environment, "root.default"), ["everyone"; 2]);
}

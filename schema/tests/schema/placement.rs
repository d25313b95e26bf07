//! Where jobs land and why, what new queues get, where they can be created, and what fits a smaller cluster.

use queuewright_schema::{
    Document, Environment, SchedulerKind,
    placement::{Fit, Flag, Job, Outcome, Placement, Setting, at_size},
    resources::{MEMORY, VCORE},
    wire::LiveQueue,
};
use serde_json::{Value, json};

use crate::support::{assert_fixes_work, newest, sample, version};

pub fn job(job: Value) -> Job {
    serde_json::from_value(job).unwrap()
}

fn place(document: &Document, environment: &Environment, of: Value) -> Placement {
    document.kind().placer(document.model(), environment, &[]).place(&job(of))
}

fn outcomes(placement: &Placement) -> Vec<(Option<usize>, Outcome)> {
    placement.steps.iter().map(|step| (step.rule, step.outcome)).collect()
}

fn words(settings: &[Setting]) -> Vec<String> {
    settings.iter().map(|setting| format!("{}: {} {}", setting.name, setting.value, setting.origin())).collect()
}

fn sites(document: &Document) -> Vec<String> {
    let sites = document.scheduler().creation_sites(document.model(), &newest(document.kind()));
    sites.keys().map(|&id| document.model()[id].path.to_string()).collect()
}

pub const YUNIKORN: &str = "
partitions:
  - name: default
    placementrules:
      - {name: provided}
      - {name: fixed, value: root.ml.training, filter: {groups: [ml]}}
      - {name: tag, value: namespace, create: true, parent: {name: fixed, value: root.tenants}}
    queues:
      - name: root
        limits: [{users: ['*'], maxapplications: 50}]
        queues:
          - name: ml
            submitacl: ' ml'
            limits: [{users: [trainer], maxapplications: 5}, {groups: [ml], maxresources: {memory: 8Gi}}]
            queues: [{name: training, resources: {guaranteed: {memory: 512Mi}}}, {name: tiny, resources: {max: {memory: 1Mi}}}]
          - name: tenants
            parent: true
            submitacl: '*'
            childtemplate: {maxapplications: 3, resources: {max: {memory: 4Gi}}}
";

#[test]
fn yunikorn_gives_each_rules_reason_and_the_templates_limits() {
    let (document, environment) = (Document::parse(SchedulerKind::Yunikorn, YUNIKORN), version("1.9"));
    let placement =
        place(&document, &environment, json!({"user": "web", "queue": "root.ml.tiny", "tags": {"Namespace": "Shop"}}));
    assert_eq!(placement.queue.as_deref(), Some("root.tenants.shop"));
    let reasons: Vec<_> = placement.steps.iter().map(|step| step.reason.as_str()).collect();
    assert!(reasons[0].contains("No access list on root.ml.tiny"), "{reasons:?}");
    assert_eq!(reasons[1], "Its filter is for group ml, which leaves out web.");
    assert_eq!(reasons[2], "The namespace `Shop` gives root.tenants.shop.");
    let limits = words(&placement.creation.unwrap().limits);
    assert_eq!(limits, ["max memory: 4 GiB from root.tenants", "maxapplications: 3 from root.tenants"]);
    assert_eq!(sites(&document), ["root.tenants"]);

    let placer = document.kind().placer(document.model(), &environment, &[]);
    let training = document.model().find("root.ml.training").unwrap().id;
    assert_eq!(
        words(&placer.user_limits(training, &job(json!({"user": "trainer", "groups": ["ml"]})))),
        [
            "user trainer: 5 running applications from root.ml",
            "group ml together: 8 GiB from root.ml",
            "each user: 50 running applications from root"
        ]
    );
}

#[test]
fn yunikorn_passes_a_draining_queue_from_1_7() {
    let document = Document::parse(SchedulerKind::Yunikorn, YUNIKORN);
    let live = [LiveQueue { path: "root.tenants.old".into(), leaf: true, applications: 1, ..LiveQueue::default() }];
    let job = job(json!({"user": "web", "queue": "root.tenants.old"}));
    let placed = |release| document.kind().placer(document.model(), &version(release), &live).place(&job).queue;
    assert_eq!([placed("1.6").as_deref(), placed("1.7").as_deref()], [Some("root.tenants.old"), None]);
}

fn capacity(rules: Value, more: &[(&str, &str)]) -> Document {
    let rules = json!({"rules": rules}).to_string();
    let keys = [
        ("mapping-rule-format", "json"),
        ("mapping-rule-json", &rules),
        ("root.queues", "default,users"),
        ("root.default.capacity", "1w"),
        ("root.users.capacity", "1w"),
        ("root.users.queues", "etl"),
        ("root.users.etl.capacity", "1w"),
    ];
    let property =
        |(key, value): &(&str, &str)| format!("<property name='yarn.scheduler.capacity.{key}' value='{value}'/>");
    let properties: String = keys.iter().chain(more).map(property).collect();
    Document::parse(SchedulerKind::Capacity, format!("<configuration>{properties}</configuration>"))
}

const FLEXIBLE: (&str, &str) = ("root.users.auto-queue-creation-v2.enabled", "true");

fn by_user(create: bool) -> Value {
    json!([{"type": "user", "matches": "*", "policy": "user", "parentQueue": "root.users", "create": create}])
}

#[test]
fn the_queues_flag_has_the_last_word() {
    let environment = version("3.4");
    let cases = [
        (true, true, "root.users.etl_dot_bot", Flag::Queue, ""),
        (true, false, "root.default", Flag::Queue, "create-has-no-effect"),
        (false, true, "root.default", Flag::Rule, "created-anyway"),
    ];
    for (create, flexible, queue, flag, warning) in cases {
        let document = capacity(by_user(create), flexible.then_some(FLEXIBLE).as_slice());
        let placement = place(&document, &environment, json!({"user": "etl.bot"}));
        assert_eq!(placement.queue.as_deref(), Some(queue));
        assert_eq!(placement.steps.iter().find_map(|step| step.decided_by), Some(flag));
        assert_eq!(document.check(&environment).into_iter().map(|problem| problem.rule).collect::<String>(), warning);
        assert_fixes_work(&document, None, &environment);
        let by_path = place(&document, &environment, json!({"user": "etl.bot", "queue": "root.users.mine"}));
        assert_eq!(by_path.creation.is_some(), flexible);
        assert_eq!(sites(&document).len(), usize::from(flexible));
    }
}

#[test]
fn a_new_capacity_queue_gets_its_nearest_template_and_that_templates_access() {
    let more = [
        FLEXIBLE,
        ("root.acl_submit_applications", " "),
        ("root.acl_administer_queue", " "),
        ("root.users.auto-queue-creation-v2.template.capacity", "2w"),
        ("root.users.*.auto-queue-creation-v2.template.capacity", "3w"),
        ("root.users.*.auto-queue-creation-v2.leaf-template.acl_submit_applications", " ml"),
    ];
    let document = capacity(json!([]), &more);
    let asking =
        |group, queue| place(&document, &version("3.5"), json!({"user": "a", "groups": [group], "queue": queue}));
    let limits = words(&asking("ml", "root.users.x.y").creation.unwrap().limits);
    assert_eq!(limits[..2], ["acl_submit_applications: group ml from root.users.*", "capacity: 3w from root.users.*"]);
    assert!(asking("web", "root.users.x.y").rejection().unwrap().starts_with("No access list"));
    assert!(asking("ml", "root.users.x.y.z").queue.is_none());
}

#[test]
fn capacity_rejects_after_the_rules_for_state_room_and_access() {
    let closed = [("root.acl_submit_applications", " "), ("root.acl_administer_queue", "yarn")];
    let cases: [(&[_], _); 4] = [
        (&[("root.users.state", "STOPPED")], "root.users is stopped"),
        (&[("root.users.etl.capacity", "0w")], "admits no applications"),
        (&[("root.users.etl.user-limit-factor", "0")], "of any one user"),
        (&closed, "No access list"),
    ];
    for (more, reason) in cases {
        let placement = place(&capacity(by_user(false), more), &version("3.4"), json!({"user": "etl"}));
        assert!(placement.rejection().is_some_and(|said| said.contains(reason)), "{placement:?}");
    }
    let mut unenforced = version("3.4");
    unenforced.site.insert("yarn.admin.acl".into(), "yarn".into());
    assert!(place(&capacity(by_user(false), &closed), &unenforced, json!({"user": "etl"})).queue.is_some());
}

const FAIR: &str = r#"<allocations>
  <queue name="root">
    <aclSubmitApps> </aclSubmitApps><aclAdministerApps>yarn</aclAdministerApps>
    <queue name="ml"><aclSubmitApps> ml</aclSubmitApps><maxResources>1536 mb, 4 vcores</maxResources></queue>
    <queue name="users" type="parent"><aclSubmitApps>*</aclSubmitApps><maxChildResources>10%</maxChildResources></queue>
  </queue>
  <queuePlacementPolicy>
    <rule name="specified" create="false"/>
    <rule name="secondaryGroupExistingQueue"/>
    <rule name="nestedUserQueue"><rule name="default" queue="users"/></rule>
  </queuePlacementPolicy>
</allocations>"#;

#[test]
fn fair_tries_no_rule_after_one_has_answered() {
    use Outcome::{Allowed, Matched, Passed, Rejected};
    let document = Document::parse(SchedulerKind::Fair, FAIR);
    let refused = place(&document, &version("3.4"), json!({"user": "web", "queue": "ml"}));
    assert_eq!(outcomes(&refused), [(Some(1), Matched), (None, Rejected)]);
    let trainer = json!({"user": "trainer", "groups": ["ml"]});
    assert_eq!(place(&document, &version("3.4"), trainer.clone()).queue.as_deref(), Some("root.ml"));
    let old = place(&document, &version("3.3"), trainer);
    assert_eq!(
        outcomes(&old),
        [(Some(1), Passed), (Some(2), Passed), (Some(3), Matched), (None, Allowed), (None, Allowed)]
    );
    assert_eq!(words(&old.creation.unwrap().limits)[0], "maxResources: 10% from root.users");
    assert_eq!(sites(&document), ["root.users"]);
}

#[test]
fn a_smaller_cluster_leaves_some_queues_too_small() {
    let container = [(MEMORY.to_owned(), 1 << 30), (VCORE.to_owned(), 1000)].into();
    let fit = |document: &Document, gibibytes: i64, queue: &str| {
        let size = Some([(MEMORY.to_owned(), gibibytes << 30), (VCORE.to_owned(), 100_000)].into());
        let queues = at_size(document, &Environment { size, ..newest(document.kind()) }, &container);
        queues.into_iter().find(|found| *document.model()[found.node].path == *queue).unwrap().fit
    };
    let capped = capacity(json!([]), &[("root.users.maximum-capacity", "50")]);
    assert_eq!(fit(&capped, 2, "root.users.etl"), Fit::Fits);
    assert_eq!(
        fit(&capped, 1, "root.users.etl"),
        Fit::TooSmall("A job needs 1 GiB to start, and can get at most 512 MiB.".into())
    );
    assert!(matches!(fit(&capped, 1, "root.default"), Fit::Borrows(_)));
    let fair = Document::parse(SchedulerKind::Fair, FAIR);
    assert_eq!(
        fit(&fair, 100, "root.ml"),
        Fit::TooSmall("A job needs 1 GiB to start, and can get at most 768 MiB.".into())
    );
    let yunikorn = Document::parse(SchedulerKind::Yunikorn, YUNIKORN);
    assert!(matches!(fit(&yunikorn, 100, "root.ml.tiny"), Fit::TooSmall(_)));
    assert!(matches!(fit(&yunikorn, 100, "root.ml.training"), Fit::Borrows(_)));
}

#[test]
fn any_job_in_any_file_gets_a_queue_or_a_reason() {
    let odd =
        ["", ".", "..", " ", "root", "root.", ".root", "ROOT.x", "root..x", "é.é", "%user", "default", "root.İ.x"];
    for &kind in SchedulerKind::ALL {
        let broken =
            ["", "<", "<configuration/>", "<allocations/>", "partitions: [{}]"].map(|text| Document::parse(kind, text));
        let own = [YUNIKORN, FAIR, capacity(by_user(true), &[FLEXIBLE]).text()].map(|text| Document::parse(kind, text));
        for document in broken.into_iter().chain(own).chain([sample(kind)]) {
            for &release in kind.scheduler().versions() {
                let placer = kind.placer(document.model(), &Environment::new(release), &[]);
                for (user, queue) in odd.iter().chain(&["a"]).flat_map(|user| odd.map(|queue| (user, queue))) {
                    let job =
                        job(json!({"user": user, "groups": [queue], "queue": queue, "tags": {"namespace": user}}));
                    let placement = placer.place(&job);
                    let rejects = placement.steps.last().is_some_and(|step| step.outcome == Outcome::Rejected);
                    assert_eq!(placement.queue.is_none(), rejects, "{kind} {release}: {job:?} gives {placement:?}");
                }
            }
        }
    }
}

#[test]
fn only_3_3_looks_a_mapped_queue_up_by_its_short_name_and_keeps_dots() {
    let placed = |keys: &str, release, user| {
        let tree = "root.queues=default,a; root.default.capacity=50; root.a.capacity=50";
        place(&crate::capacity::file(&format!("{tree}; {keys}")), &version(release), json!({"user": user})).queue
    };
    let twice = "root.a.queues=default; root.a.default.capacity=100; queue-mappings=u:etl:root.default";
    assert_eq!([placed(twice, "3.3", "etl"), placed(twice, "3.4", "etl")], [None, Some("root.default".into())]);
    let managed = "root.a.auto-create-child-queue.enabled=true; root.a.leaf-queue-template.capacity=10; \
                   queue-mappings=u:%user:root.a.%user";
    let by_version = ["3.3", "3.4"].map(|release| placed(managed, release, "etl.bot").unwrap());
    assert_eq!(by_version, ["root.a.etl.bot", "root.a.etl_dot_bot"]);
}

fn user_limits(document: &Document, queue: &str) -> Vec<String> {
    let placer = document.kind().placer(document.model(), &newest(document.kind()), &[]);
    words(&placer.user_limits(document.model().find(queue).unwrap().id, &job(json!({"user": "web"}))))
}

#[test]
fn one_of_a_thing_is_singular() {
    let text = YUNIKORN.replace("maxapplications: 50", "maxapplications: 1, maxresources: {pods: 1}");
    let limits = user_limits(&Document::parse(SchedulerKind::Yunikorn, text), "root.ml.tiny");
    assert_eq!(limits, ["each user: 1 pod, 1 running application from root"]);
    for (key, value, words) in [("max-queues", "1", "has 1 child,"), ("maximum-queue-depth", "0", "is 1 level below")] {
        let key = format!("root.users.auto-queue-creation-v2.{key}");
        let document = capacity(by_user(true), &[FLEXIBLE, (&key, value)]);
        let placement = place(&document, &version("3.4"), json!({"user": "web"}));
        assert!(placement.rejection().is_some_and(|reason| reason.contains(words)), "{placement:?}");
    }
}

#[test]
fn capacitys_global_limits_hold_for_a_queue_without_its_own() {
    let document = capacity(json!([]), &[("max-parallel-apps", "7"), ("user-limit-factor", "2")]);
    let limits = user_limits(&document, "root.users.etl");
    assert!(limits[0].ends_with("(2 × the guarantee) from the settings"), "{limits:?}");
    assert_eq!(limits.last().unwrap(), "running applications of all users: 7 from the settings");
}

#[test]
fn a_default_queue_that_keeps_doubling_is_cut_short() {
    let rule = json!({"type": "user", "matches": "*", "policy": "setDefaultQueue", "value": "%default.%default"});
    let placement = place(&capacity(vec![rule; 16].into(), &[]), &version("3.4"), json!({"user": "web"}));
    assert!(placement.rejection().is_some_and(|reason| reason.contains("longer than")), "{:?}", placement.queue);
}

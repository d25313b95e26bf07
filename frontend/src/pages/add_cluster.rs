//! What to put in `queuewright.toml` for each kind of cluster.

use leptos::prelude::*;

use crate::{
    links::Parameter,
    session,
    ui::{Card, CopyBlock, Page, Prose, Tabs},
};

struct Recipe {
    key: &'static str,
    title: &'static str,
    about: &'static str,
    entry: &'static str,
    /// What the cluster must allow, and a text to copy for it.
    access: (&'static str, Option<&'static str>),
}

const RECIPES: &[Recipe] = &[
    Recipe {
        key: "yunikorn",
        title: "YuniKorn",
        about: "Approved changes are written to the ConfigMap `yunikorn-configs`, and verified through the scheduler's REST API.",
        entry: r#"[clusters.spark]
scheduler = "yunikorn"
url = "http://yunikorn-service.yunikorn:9080"
namespace = "yunikorn"
kubeconfig = "/etc/queuewright/spark.kubeconfig"   # leave out inside the cluster"#,
        access: (
            "Bind this Role, in YuniKorn's namespace, to the console's account.",
            Some(
                "apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: queuewright, namespace: yunikorn}
rules:
  - {apiGroups: [''], resources: [configmaps], resourceNames: [yunikorn-configs, yunikorn-defaults], verbs: [get]}
  - {apiGroups: [''], resources: [configmaps], resourceNames: [yunikorn-configs], verbs: [create, patch]}",
            ),
        ),
    },
    Recipe {
        key: "capacity",
        title: "Capacity Scheduler",
        about: "Approved changes go through the ResourceManager's mutation API, and are verified in its running queues.",
        entry: r#"[clusters.hadoop]
scheduler = "capacity"
urls = ["http://rm1:8088", "http://rm2:8088"]
user = "yarn""#,
        access: (
            "The user must be in `yarn.admin.acl`. Where the configuration store is `file`, add the file and the command that loads it:",
            Some("file = \"/etc/hadoop/conf/capacity-scheduler.xml\"\nreload = \"yarn rmadmin -refreshQueues\""),
        ),
    },
    Recipe {
        key: "fair",
        title: "Fair Scheduler",
        about: "Approved changes replace the allocation file, and are verified once the ResourceManager has loaded it.",
        entry: r#"[clusters.warehouse]
scheduler = "fair"
urls = ["http://rm1:8088"]
user = "yarn"
file = "/etc/hadoop/conf/fair-scheduler.xml""#,
        access: (
            "The console must be able to write the file. For one on another host, give commands in place of `file`:",
            Some(
                r#"[[clusters.warehouse.files]]
read = "ssh rm1 cat /etc/hadoop/conf/fair-scheduler.xml"
write = "ssh rm1 'cd /etc/hadoop/conf && cat >.new && mv .new fair-scheduler.xml'""#,
            ),
        ),
    },
    Recipe {
        key: "file",
        title: "A plain file",
        about: "Approved changes replace the file. No scheduler is asked, so they show as written, not confirmed.",
        entry: r#"[clusters.staging]
scheduler = "yunikorn"
file = "/etc/queues/queues.yaml""#,
        access: ("The console's system user must be able to write to the file and to its folder.", None),
    },
];

#[component]
pub fn AddClusterPage() -> impl IntoView {
    let (parameter, clusters) = (Parameter::new("kind"), session::clusters());
    let kind = parameter.or(RECIPES[0].key);
    let file = Memo::new(move |_| {
        clusters.get().and_then(|list| list.config_file.clone()).unwrap_or_else(|| "queuewright.toml".to_owned())
    });
    let steps = move || {
        let recipe = RECIPES.iter().find(|recipe| recipe.key == kind.get()).unwrap_or(&RECIPES[0]);
        let (access, snippet) = recipe.access;
        view! {
            <p><Prose text=recipe.about /></p>
            <Card title="1. Declare it">
                <p>"Add this to "<code>{file}</code>", with your own name and addresses."</p>
                <CopyBlock text=recipe.entry label="Entry for queuewright.toml" />
            </Card>
            <Card title="2. Give the console access">
                <p><Prose text=access /></p>
                {snippet.map(|text| view! { <CopyBlock text label="Access" /> })}
            </Card>
            <Card title="3. Watch it appear">
                <p>
                    <Prose text="The file is read again when it changes. The cluster's present configuration becomes its first revision, and nothing is written until a change is approved. Add `observe_only = true` to rule out writing altogether." />
                </p>
            </Card>
        }
    };
    view! {
        <Page title="Add a cluster" narrow=true intro="Addresses and credentials come only from the server's configuration file, never from a browser.">
            <Tabs
                label="Kind of cluster"
                segmented=true
                tabs=RECIPES.iter().map(|recipe| (recipe.key.to_owned(), recipe.title.to_owned())).collect()
                selected=kind
                on_select=move |chosen| parameter.set(Some(chosen))
            />
            {steps}
        </Page>
    }
}

//! How long health history takes to show, and how much room it needs: `cargo bench --bench health`.
//!
//! One cluster's 90 days are recorded poll by poll and then copied to 99 others. docs/performance.md has the method.

use std::{
    fmt::Write as _,
    fs,
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};
use jiff::{SignedDuration, Timestamp};
use queuewright::{
    accounts::{sessions, users},
    api,
    connector::Check,
    console::Console,
    store::{
        audit::By,
        clusters::ClusterId,
        health::{
            self,
            checks::{self, Results},
            events::IN_SYNC,
            latency, queue_use,
        },
    },
};
use queuewright_schema::wire::{Health, LiveQueue, NewToken, Role};

const CLUSTERS: i64 = 100;
const DAYS: i64 = 90;
const POLLS_A_DAY: i64 = 2880;
const CHECKS: usize = 15;
const QUEUES: i64 = 5000;
const FIRST: ClusterId = ClusterId(1);

#[tokio::main]
async fn main() -> Result<()> {
    let dir = tempfile::tempdir()?;
    let mut config = String::new();
    for index in 0..CLUSTERS {
        writeln!(config, "[clusters.c{index:02}]\nscheduler = 'yunikorn'\nfile = '{index}.yaml'")?;
    }
    fs::write(dir.path().join("queuewright.toml"), config)?;
    let console = Console::open(dir.path(), &dir.path().join("queuewright.toml")).await?;
    let (api, now) = (Api::serve(&console).await?, Timestamp::now());

    record_polls(&console, now).await?;
    copy_to_all(&console).await?;
    let checks_size = megabytes(&console).await?;
    println!(
        "{CLUSTERS} clusters, {DAYS} days, {} results: {checks_size:.0} MB",
        CLUSTERS * DAYS * POLLS_A_DAY * CHECKS as i64
    );
    let whole: Health = serde_json::from_slice(&api.get(&health_path(CLUSTERS - 1, now, 24 * DAYS, 0)).await?)?;
    ensure!(whole.checks.len() == CHECKS && whole.checks.iter().all(|check| check.uptime.is_some_and(|up| up < 1.0)));
    for (title, hours, hours_ago) in [
        ("last hour", 1, 0),
        ("last day", 24, 0),
        ("last 3 days", 72, 0),
        ("last week", 168, 0),
        ("last 90 days", 2160, 0),
        ("an hour, 60 days ago", 1, 1440),
        ("30 days, a month ago", 720, 720),
    ] {
        api.time(title, (0..CLUSTERS).map(|cluster| health_path(cluster, now, hours, hours_ago))).await?;
    }

    record_queue_use(&console, now).await?;
    println!("{QUEUES} queues, all always busy: {:.0} MB more", megabytes(&console).await? - checks_size);
    for days in [1, 7, DAYS] {
        let paths = (0..QUEUES).step_by(50).map(|queue| format!("c00/queue-use?queue=root.team-{queue}&days={days}"));
        api.time(&format!("one queue, {days} d"), paths).await?;
    }
    Ok(())
}

fn health_path(cluster: i64, now: Timestamp, hours: i64, hours_ago: i64) -> String {
    let to = now - SignedDuration::from_hours(hours_ago);
    format!("c{cluster:02}/health?from={}&to={to}", to - SignedDuration::from_hours(hours))
}

/// One check flaps at every poll. Each day has an outage and a drift, and each week a pause of the console.
async fn record_polls(console: &Console, now: Timestamp) -> Result<()> {
    let name = |index| if index == 1 { IN_SYNC.to_owned() } else { format!("Check {index}") };
    let (mut tx, mut continues) = (console.db.write().await?, false);
    for poll in 0..DAYS * POLLS_A_DAY {
        if (500..560).contains(&(poll % (7 * POLLS_A_DAY))) {
            continues = false;
            continue;
        }
        let (at, of_day) = (now - SignedDuration::from_secs(30 * (DAYS * POLLS_A_DAY - poll)), poll % POLLS_A_DAY);
        let check = |index| {
            let fails = (1000..1020).contains(&of_day) || index == 0 && poll % 2 == 0 || index == 1 && of_day < 100;
            let diagnosis = "Cannot reach the scheduler at its address: connection refused.";
            Check::ours(&name(index), "What it checks.", Some(if fails { Err(diagnosis.to_owned()) } else { Ok(()) }))
        };
        let results: Vec<_> = (0..CHECKS).map(check).collect();
        checks::record(&mut tx, FIRST, Results { at, checks: &results, complete: true, continues }).await?;
        latency::record(&mut tx, FIRST, at, Duration::from_micros(5000 + poll as u64 % 997)).await?;
        if of_day == POLLS_A_DAY - 1 {
            health::tidy(&mut tx, FIRST, at, DAYS as u32).await?;
        }
        continues = true;
    }
    Ok(tx.commit().await?)
}

async fn copy_to_all(console: &Console) -> Result<()> {
    let mut tx = console.db.write().await?;
    sqlx::raw_sql(
        "INSERT INTO health_checks SELECT c.id + 100 * k.id, k.id, c.name, description, from_scheduler, retired, status,
                diagnosis, checked_at FROM clusters k, health_checks c WHERE k.id > 1;
         INSERT INTO health_points SELECT check_id + 100 * k.id, at, ok, failing, stale, unknown
                FROM clusters k, health_points WHERE k.id > 1;
         INSERT INTO incidents SELECT NULL, check_id + 100 * k.id, since, until, diagnosis, failures
                FROM incidents CROSS JOIN clusters k WHERE k.id > 1;
         INSERT INTO latencies SELECT k.id, step, since, polls, total_ms, max_ms FROM clusters k, latencies WHERE k.id > 1;",
    )
    .execute(&mut *tx)
    .await?;
    Ok(tx.commit().await?)
}

/// One sample in each step that is still kept: more would only be added into the same rows.
async fn record_queue_use(console: &Console, now: Timestamp) -> Result<()> {
    let amounts = |scale: i64| {
        [("memory", scale << 30), ("vcore", scale * 1000), ("pods", scale)]
            .map(|(name, amount)| (name.to_owned(), amount))
    };
    let queue = |index| LiveQueue {
        path: format!("root.team-{index}"),
        used: amounts(1 + index % 200).into(),
        pending: amounts(index % 7).into(),
        ..LiveQueue::default()
    };
    let queues: Vec<_> = (0..QUEUES).map(queue).collect();
    let kept = |ago: &i64| ago % [15, 120, 1440][usize::from(*ago > 1440) + usize::from(*ago > 7 * 1440)] == 0;
    let mut times = Vec::new();
    for ago in (0..DAYS * 1440).rev().filter(kept) {
        let (at, started) = (now - SignedDuration::from_mins(ago), Instant::now());
        let mut tx = console.db.write().await?;
        queue_use::record(&mut tx, FIRST, at, &queues).await?;
        tx.commit().await?;
        times.push(started.elapsed());
        let mut tx = console.db.write().await?;
        health::tidy(&mut tx, FIRST, at, DAYS as u32).await?;
        tx.commit().await?;
    }
    report("storing one sample", times);
    Ok(())
}

async fn megabytes(console: &Console) -> Result<f64> {
    let size = sqlx::query_scalar("SELECT page_count * page_size / 1e6 FROM pragma_page_count, pragma_page_size");
    Ok(size.fetch_one(&mut *console.db.read().await?).await?)
}

fn report(title: &str, mut times: Vec<Duration>) {
    times.sort();
    let [median, high, worst] =
        [50, 95, 100].map(|percent| times[(times.len() - 1) * percent / 100].as_secs_f64() * 1000.0);
    println!("  {title:<22} median {median:6.1} ms   95th {high:6.1} ms   worst {worst:6.1} ms");
}

/// The real API, over loopback.
struct Api {
    client: reqwest::Client,
    base: String,
    token: String,
}

impl Api {
    async fn serve(console: &Arc<Console>) -> Result<Self> {
        users::add(&console.db, "viewer", Role::Viewer, "for the benchmark".to_owned()).await?;
        let request = NewToken { name: "benchmark".to_owned(), expires_in_days: None };
        let token = sessions::create_token(&console.db, By::CONSOLE, "viewer", request).await?.secret;
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await?;
        let base = format!("http://{}/api/v1/clusters", listener.local_addr()?);
        tokio::spawn(axum::serve(listener, api::router(console.clone())).into_future());
        Ok(Self { client: reqwest::Client::builder().no_proxy().build()?, base, token })
    }

    async fn get(&self, path: &str) -> Result<Vec<u8>> {
        let response = self.client.get(format!("{}/{path}", self.base)).bearer_auth(&self.token).send().await?;
        Ok(response.error_for_status()?.bytes().await?.into())
    }

    async fn time(&self, title: &str, paths: impl Iterator<Item = String>) -> Result<()> {
        let mut times = Vec::new();
        for path in paths {
            let started = Instant::now();
            self.get(&path).await?;
            times.push(started.elapsed());
        }
        report(title, times);
        Ok(())
    }
}

//! Sends a webhook's stored messages in order, each at least once.

use std::time::Duration;

use anyhow::Result;
use hmac::{Hmac, KeyInit, Mac};
use jiff::SignedDuration;
use queuewright_schema::wire::{Delivery, DeliveryState, Timestamp, WebhookFormat, WebhookMessage};
use reqwest::header;
use serde_json::{Value, json};
use sha2::Sha256;

use super::WebhookEntry;
use crate::{connector::root_cause, console::Console, hex, store::webhooks, word};

const TIMEOUT: Duration = Duration::from_secs(10);
const FIRST_PAUSE_SECONDS: i64 = 5;
const LONGEST_PAUSE_SECONDS: i64 = 600;
const PATIENCE: SignedDuration = SignedDuration::from_hours(24);
/// Slack cuts off what is much longer.
const SLACK_CHARACTERS: usize = 3000;

/// Sends what is due, until a message has to wait. Later ones wait behind it, so that a recovery never overtakes its failure.
pub async fn run(console: &Console, name: &str, entry: &WebhookEntry, clock: impl Fn() -> Timestamp) -> Result<()> {
    loop {
        let next = webhooks::next_pending(&mut *console.db.read().await?, name).await?;
        let Some(mut delivery) = next.filter(|next| next.next_at.is_none_or(|due| due <= clock())) else {
            return Ok(());
        };
        let result = send(entry, &delivery).await;
        let pause = (FIRST_PAUSE_SECONDS << delivery.attempts.min(10)).min(LONGEST_PAUSE_SECONDS);
        let again = clock() + SignedDuration::from_secs(pause);
        delivery.attempts += 1;
        (delivery.state, delivery.next_at, delivery.problem) = match result {
            Ok(()) => (DeliveryState::Delivered, None, None),
            Err(Miss::ForNow(why)) if again < delivery.created_at + PATIENCE => {
                (DeliveryState::Pending, Some(again), Some(why))
            }
            Err(Miss::ForNow(why) | Miss::ForGood(why)) => (DeliveryState::Failed, None, Some(why)),
        };
        let mut tx = console.db.write().await?;
        webhooks::save(&mut tx, &delivery).await?;
        tx.commit().await?;
    }
}

/// Why a message did not arrive. It never quotes the address or the reply, which may hold secrets.
enum Miss {
    ForNow(String),
    ForGood(String),
}

async fn send(entry: &WebhookEntry, delivery: &Delivery) -> Result<(), Miss> {
    let unusable = |error: anyhow::Error| Miss::ForNow(format!("Its entry cannot be used: {error:#}."));
    let (url, secret) = (entry.url().await.map_err(unusable)?, entry.secret().await.map_err(unusable)?);
    let body = match entry.format {
        WebhookFormat::Json => json!(delivery.message),
        WebhookFormat::Slack => for_slack(&delivery.message),
    };
    let (body, timestamp) = (body.to_string(), Timestamp::now().as_second());
    let client = crate::http::client(std::slice::from_ref(&url), entry.ca_file.as_deref()).map_err(unusable)?;
    let mut request = client
        .post(url)
        .timeout(TIMEOUT)
        .header(header::CONTENT_TYPE, "application/json")
        .header("x-queuewright-event", word(&delivery.message.event))
        .header("x-queuewright-delivery", delivery.id)
        .header("x-queuewright-timestamp", timestamp);
    if let Some(secret) = secret {
        request = request.header("x-queuewright-signature", signature(&secret, &format!("{timestamp}.{body}")));
    }
    let status = match request.body(body).send().await {
        Ok(response) => response.status(),
        Err(error) if error.is_timeout() => {
            return Err(Miss::ForNow(format!("The receiver did not answer within {} s.", TIMEOUT.as_secs())));
        }
        Err(error) => {
            return Err(Miss::ForNow(format!("Cannot reach the receiver: {}.", root_cause(&error.without_url()))));
        }
    };
    let answer = format!("The receiver answered {status}.");
    match status.as_u16() {
        200..300 => Ok(()),
        // It objects to this very message, which must not hold up the others.
        400 | 413 | 422 => Err(Miss::ForGood(answer)),
        _ => Err(Miss::ForNow(answer)),
    }
}

fn signature(secret: &str, text: &str) -> String {
    let mac = Hmac::<Sha256>::new_from_slice(secret.as_bytes()).expect("a key may have any length");
    format!("sha256={}", hex(&mac.chain_update(text).finalize().into_bytes()))
}

/// Escaped and with formatting off, so that a title can neither mention anyone nor disguise a link.
fn for_slack(message: &WebhookMessage) -> Value {
    let mut text: String = message.summary.chars().take(SLACK_CHARACTERS).collect();
    text.extend(message.link.iter().map(|link| format!("\n{link}")));
    let text = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    json!({"text": text, "mrkdwn": false, "link_names": false, "unfurl_links": false, "unfurl_media": false})
}

#[cfg(test)]
mod tests {
    /// Test case 2 of RFC 4231.
    #[test]
    fn the_signature_is_an_hmac_with_sha256() {
        assert_eq!(
            super::signature("Jefe", "what do ya want for nothing?"),
            "sha256=5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843"
        );
    }
}

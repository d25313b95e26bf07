//! Password hashing with Argon2id.

use argon2::{Argon2, PasswordHash, PasswordHasher, PasswordVerifier, password_hash::SaltString};
use queuewright_schema::wire::MIN_PASSWORD_LENGTH;
use tokio::sync::Semaphore;

use crate::{
    compute,
    error::{Error, Result},
};

const MAX_PASSWORD_LENGTH: usize = 1024;

/// Each hash takes 19 MiB, and anyone can ask for one by trying to sign in.
static HASHING: Semaphore = Semaphore::const_new(4);

async fn in_turn<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    let turn = HASHING.acquire().await;
    compute(move || {
        let _turn = turn;
        work()
    })
    .await
}

fn salted_hash(password: &str) -> String {
    let salt = SaltString::encode_b64(&super::random::<16>()).expect("16 bytes make a salt");
    Argon2::default().hash_password(password.as_bytes(), &salt).expect("the default parameters are valid").to_string()
}

/// Hashes a password that someone has just chosen.
pub async fn hash(password: String) -> Result<String> {
    if !(MIN_PASSWORD_LENGTH..=MAX_PASSWORD_LENGTH).contains(&password.chars().count()) {
        return Err(Error::invalid(format!(
            "A password has {MIN_PASSWORD_LENGTH} to {MAX_PASSWORD_LENGTH} characters."
        )));
    }
    Ok(in_turn(move || salted_hash(&password)).await)
}

/// Takes as long without a hash as with one, so that its speed does not tell which names exist.
pub async fn matches(password: String, hash: Option<String>) -> bool {
    in_turn(move || match hash.as_deref().map(PasswordHash::new) {
        Some(Ok(hash)) => Argon2::default().verify_password(password.as_bytes(), &hash).is_ok(),
        _ => {
            std::hint::black_box(salted_hash(&password));
            false
        }
    })
    .await
}

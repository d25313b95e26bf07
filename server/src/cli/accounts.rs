//! `queuewright user` and `queuewright token`. They work on the database, whether or not a server runs.

use std::{io, path::Path};

use anyhow::{Context, Result};
use clap::{
    Args, Subcommand,
    builder::{PossibleValuesParser, TypedValueParser},
};
use queuewright_schema::wire::{NewToken, Role};

use crate::{
    accounts::{invitations, sessions, users},
    store::{Database, audit::By},
};

#[derive(Subcommand)]
pub enum UserCommand {
    /// Add a user
    Add {
        name: String,
        #[arg(long, value_parser = role_parser())]
        role: Role,
        #[command(flatten)]
        password: PasswordSource,
    },
    /// Reset a user's password, and end their sessions
    Password {
        name: String,
        #[command(flatten)]
        password: PasswordSource,
    },
}

#[derive(Args)]
pub struct PasswordSource {
    /// Read the password from standard input. Without this, a one-time link is printed with which the user sets one
    #[arg(long)]
    password_stdin: bool,
}

#[derive(Subcommand)]
pub enum TokenCommand {
    /// Print a new token that acts as the user
    Create {
        user: String,
        /// What the token is for
        #[arg(long, default_value = "command line")]
        name: String,
        /// From 1 to 730 [default: 90]
        #[arg(long, value_name = "DAYS")]
        expires_in_days: Option<u16>,
    },
}

fn role_parser() -> impl TypedValueParser<Value = Role> {
    PossibleValuesParser::new(["viewer", "editor", "approver", "admin"])
        .try_map(|role| serde_json::from_value(role.into()))
}

impl PasswordSource {
    fn read(&self) -> Result<Option<String>> {
        let text = self
            .password_stdin
            .then(|| io::read_to_string(io::stdin()))
            .transpose()
            .context("cannot read the password")?;
        Ok(text.map(|text| text.trim_start_matches('\u{feff}').trim_end_matches(['\r', '\n']).to_owned()))
    }
}

impl UserCommand {
    pub async fn run(self, data_dir: &Path) -> Result<()> {
        let db = Database::open(data_dir).await?;
        let link = match self {
            Self::Add { name, role, password } => match password.read()? {
                Some(password) => users::add(&db, &name, role, password).await.map(|()| None)?,
                None => Some(invitations::invite(&db, By::CONSOLE, &name, role).await?),
            },
            Self::Password { name, password } => match password.read()? {
                Some(password) => users::reset_password(&db, &name, password).await.map(|()| None)?,
                None => {
                    let user = users::named(&mut *db.read().await?, &name).await?;
                    Some(invitations::reissue(&db, By::CONSOLE, user.id).await?)
                }
            },
        };
        if let Some(link) = link {
            eprintln!("To set a password, {} opens this path on the console. It works once.", link.user.name);
            println!("{}", link.path);
        }
        db.close().await;
        Ok(())
    }
}

impl TokenCommand {
    pub async fn run(self, data_dir: &Path) -> Result<()> {
        let Self::Create { user, name, expires_in_days } = self;
        let db = Database::open(data_dir).await?;
        println!(
            "{}",
            sessions::create_token(&db, By::CONSOLE, &user, NewToken { name, expires_in_days }).await?.secret
        );
        db.close().await;
        Ok(())
    }
}

//! Tests through the router, on a real SQLite file. They are one program, because each link is slow.

mod accounts;
mod applying;
mod configuration;
mod crashes;
mod data;
mod drift;
mod fake;
mod faults;
mod file_commands;
mod health;
mod history;
mod hostile_files;
mod locks;
mod merging;
mod permissions;
mod placement;
mod policy;
mod program;
mod propose;
mod reviews;
mod settling;
mod site;
mod support;
mod yarn;
mod yarn_faults;
mod yunikorn;

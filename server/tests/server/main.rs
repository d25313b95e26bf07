//! Tests through the router, on a real SQLite file. They are one program, because each link is slow.

mod accounts;
mod applying;
mod configuration;
mod data;
mod drift;
mod faults;
mod file_commands;
mod health;
mod hostile_files;
mod permissions;
mod program;
mod reviews;
mod site;
mod support;
mod yunikorn;

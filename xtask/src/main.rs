//! Development tasks, one module each.

mod assumptions;
mod bench;
mod bundle;
mod calls;
mod client;
mod demo;
mod mac;
mod manifest;
mod soak;
mod workspace;

use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask", about = "Development tasks")]
enum Task {
    /// Show an MCP conversation with the real server on a simulated Mac
    Demo,
    /// Try what the server assumes about macOS on a GitHub-hosted Mac, and print each verdict
    Assumptions(assumptions::Flags),
    /// Measure the release build beside another server, and print Markdown tables (needs Linux and Node.js)
    Bench(bench::Flags),
    /// Build and check the .mcpb and the other packages, around one signed universal binary
    Bundle(bundle::Flags),
    /// Rewrite manifest.json, the stored schemas and the action reference
    Manifest(manifest::Flags),
    /// Make many mixed calls from two servers, with cancels and kills, and check what is left (needs Linux)
    Soak(soak::Flags),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Demo => demo::run(),
        Task::Assumptions(flags) => assumptions::run(&flags),
        Task::Bench(flags) => bench::run(&flags),
        Task::Bundle(flags) => bundle::run(&flags),
        Task::Manifest(flags) => manifest::run(&flags),
        Task::Soak(flags) => soak::run(&flags),
    }
}

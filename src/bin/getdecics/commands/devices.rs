//! `getdecics devices`: what can be used, or why not.

use std::io::{self, Write};
use std::thread;

use getdecics::Result;
use getdecics::gpu::{self, Api, CardChoice, Gpu, Properties};

/// List the processor and the graphics cards, with the flags that choose each
#[derive(clap::Args)]
pub struct Args {
    /// Open each device, and show what every kernel needs on it
    #[arg(short, long)]
    verbose: bool,
}

/// A device that cannot be used is part of the answer, and no failure.
pub fn run(args: Args) -> Result<u8> {
    let mut out = io::stdout().lock();
    let threads = thread::available_parallelism()?;
    let architecture = std::env::consts::ARCH;
    writeln!(out, "--backend cpu\n    {architecture} processor, threads: {threads}")?;
    for api in [Api::Cuda, Api::OpenCl] {
        let devices = api.list();
        if let Err(error) = &devices {
            writeln!(out, "--backend {api}\n    unavailable: {error}")?;
        }
        for device in devices.into_iter().flatten() {
            describe(&mut out, &device)?;
            if let Some(shortcoming) = &device.shortcoming {
                writeln!(out, "    unavailable: {shortcoming}")?;
                continue;
            }
            if let Some(shortcoming) = &device.native_shortcoming {
                writeln!(out, "    only for GetDecics' units: {shortcoming}")?;
            }
            if args.verbose {
                let choice = CardChoice::default();
                let table = choice.watchdog.clone().run(move || kernel_table(&device, &choice));
                match table.flatten() {
                    Ok(table) => write!(out, "{table}")?,
                    Err(error) => writeln!(out, "    unavailable: {error}")?,
                }
            }
        }
    }
    Ok(0)
}

fn describe(out: &mut impl Write, device: &Properties) -> io::Result<()> {
    let Properties { api, index, name, version, compute_units, .. } = device;
    let platform = device.platform.map_or(String::new(), |it| format!(" --platform {it}"));
    let kind = if device.is_gpu { "GPU" } else { "not a GPU, so never chosen by auto" };
    let (total, local) = (device.total_memory >> 20, device.local_memory >> 10);
    writeln!(out, "--backend {api}{platform} --device {index}")?;
    writeln!(out, "    {name} ({kind})\n    {version}")?;
    write!(out, "    {compute_units} compute units, ")?;
    writeln!(out, "{total} MiB of memory, {local} KiB of local memory a group")
}

fn kernel_table(device: &Properties, choice: &CardChoice) -> gpu::Result<String> {
    let gpu = Gpu::open_listed(device, choice)?;
    let mut table = String::new();
    if let Some(free) = gpu.free_memory()? {
        table += &format!("    {} MiB free\n", free >> 20);
    }
    let width = Gpu::kernel_names().map(str::len).max().unwrap_or(0);
    table += &format!(
        "    {:width$}  registers  local bytes  private bytes  largest group  full launch\n",
        "kernel"
    );
    for name in Gpu::kernel_names() {
        let kernel = gpu.kernel(name)?;
        let (needs, shape) = (kernel.properties(), kernel.shape(u64::MAX));
        table += &format!(
            "    {name:width$}  {:>9}  {:>11}  {:>13}  {:>13}  {:>11}\n",
            needs.registers.map_or("-".into(), |n| n.to_string()),
            needs.local_memory,
            needs.private_memory,
            needs.max_group_size,
            format!("{} x {}", shape.groups, shape.group_size),
        );
    }
    Ok(table)
}

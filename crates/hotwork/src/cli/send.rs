//! `hotwork send`.

use std::path::PathBuf;
use std::sync::Arc;

use hotwork_link::mes::{Client, Courier, Outbox};
use serde_json::json;

use super::check::SceneArgs;
use super::reply::tell;
use super::{Failure, Reply};

/// Post the results that earlier runs could not get to the MES
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  hotwork send cell.toml -o out\n\nThe exit status is 1 if any result is left."
)]
pub struct Args {
    #[command(flatten)]
    scene: SceneArgs,
    /// The folder of those runs [default: out/NAME, after the scene]
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<Reply, Failure> {
    let path = &args.scene.scene;
    let model = hotwork_scene::load(path, &args.scene.set).map_err(Failure::of_diagnostics)?.model;
    let Some(settings) = model.mes().filter(|settings| settings.results.is_some()) else {
        return Err(Failure::new(format_args!(
            "{} has nowhere to send results; give `results` in its `[mes]`",
            path.display()
        )));
    };
    if settings.outbox.is_some() && args.output.is_some() {
        tell(format_args!("warning: `-o` is passed over, since the scene names its `mes.outbox`"));
    }
    let folder =
        settings.outbox.clone().unwrap_or_else(|| args.scene.folder(args.output).join("outbox"));
    if !folder.is_dir() {
        return Err(Failure::new(format_args!(
            "there is no outbox at {}; name the run's folder with `-o`",
            folder.display()
        )));
    }
    let (client, outbox) = (
        Client::new(settings).map_err(Failure::new)?,
        Outbox::open(&folder).map_err(Failure::new)?,
    );
    let delivery = Courier::start(client, Arc::new(outbox)).finish();
    delivery.warnings.iter().for_each(|warning| tell(format_args!("warning: {warning}")));
    let (sent, rejected, waiting) = (delivery.sent, delivery.rejected, delivery.waiting);
    let json = json!({ "sent": sent, "rejected": rejected, "waiting": waiting });
    let mut reply =
        Reply::new(json, format!("{sent} sent, {rejected} rejected, {waiting} still waiting."));
    reply.has_fault = rejected + waiting > 0;
    Ok(reply)
}

//! `hotwork serve`.

use std::io::Write;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::path::{Path, PathBuf};
use std::time::Duration;

use hotwork::Monitor;
use hotwork::desk::{self, Opening, Workshop};
use hotwork_record::Severity;
use hotwork_serve::{Certificate, Options, Pages, Server, Stills, Token, Tokens, export_site};
use hotwork_viewer::talk::{self, Desk, Request, Status};
use serde_json::{Value, json};

use super::opening::OpeningArgs;
use super::reply::tell;
use super::{Failure, Reply, Terminal};

const PORT: u16 = 8750;
const POLL: Duration = Duration::from_millis(50);

/// Give the viewer and a JSON API to browsers, or export a run as a static site
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hotwork serve cell.toml                              run it, and show it on this computer
  hotwork serve cell.toml --live --allow-changes       keep to the wall clock, and take tags
  hotwork serve cell.toml --listen 0.0.0.0 --https     show it to a tablet, with a token
  hotwork serve out/recording.hotwork --export site    write files for any web server

The tokens are random, unless HOTWORK_TOKEN and HOTWORK_CHANGE_TOKEN give them.")]
pub struct Args {
    /// A scene, a recording, a volume, a mesh or a URDF
    file: PathBuf,
    #[command(flatten)]
    server: ServerArgs,
    /// Serve nothing, and write a static site into this new or empty folder
    #[arg(long, value_name = "DIR", conflicts_with = "ServerArgs")]
    export: Option<PathBuf>,
    /// How many pictures the site has for browsers that cannot draw [default: 48]
    #[arg(long, value_name = "N", requires = "export", value_parser = clap::value_parser!(u16).range(..=2000))]
    stills: Option<u16>,
    /// Their width and height in pixels [default: 960x540]
    #[arg(long, value_name = "WxH", requires = "export", value_parser = super::render::size)]
    size: Option<[u32; 2]>,
    #[command(flatten)]
    opening: OpeningArgs,
}

#[derive(clap::Args)]
struct ServerArgs {
    /// An address, a port or both; port 0 takes any that is free [default: 127.0.0.1:8750]
    #[arg(long, value_name = "ADDRESS", value_parser = address)]
    listen: Option<SocketAddr>,
    /// A name that clients call this computer by; may be repeated
    #[arg(long, value_name = "NAME", value_parser = host)]
    host: Vec<String>,
    /// Run the scene against the wall clock, with its links open
    #[arg(long)]
    live: bool,
    /// Make a second token, whose holder may write tags, and change and save the scene
    #[arg(long)]
    allow_changes: bool,
    /// Speak HTTPS, with a self-signed certificate unless one is given
    #[arg(long)]
    https: bool,
    /// Speak HTTPS with this certificate chain, in PEM
    #[arg(long, value_name = "FILE", requires = "key")]
    cert: Option<PathBuf>,
    /// Its private key, in PEM
    #[arg(long, value_name = "FILE", requires = "cert")]
    key: Option<PathBuf>,
}

fn address(text: &str) -> Result<SocketAddr, &'static str> {
    let port = text.parse().map(|port| (Ipv4Addr::LOCALHOST, port).into());
    let ip = text.parse().map(|ip: IpAddr| (ip, PORT).into());
    port.or(ip).or(text.parse()).map_err(|_| "write it as 8750, 0.0.0.0 or 192.168.1.20:8750")
}

fn host(text: &str) -> Result<String, &'static str> {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-._".contains(&byte);
    if !text.is_empty() && text.bytes().all(is_plain) {
        Ok(text.into())
    } else {
        Err("give the bare name, such as forge.local, with no scheme or port")
    }
}

/// The viewer for browsers is a folder beside the program, since `cargo` alone cannot build it.
fn pages(terminal: &mut Terminal) -> Result<Pages, Failure> {
    if let Some(folder) = std::env::var_os("HOTWORK_WEB") {
        return Pages::with_viewer(Path::new(&folder)).map_err(Failure::new);
    }
    let program = std::env::current_exe().and_then(|program| program.canonicalize());
    let folder = program.unwrap_or_default().with_file_name("hotwork-web");
    let why = match folder.is_dir().then(|| Pages::with_viewer(&folder)) {
        Some(Ok(pages)) => return Ok(pages),
        Some(Err(why)) => why,
        None => format!(
            "for the full viewer, put the folder that `make web` or a release gives at {}",
            folder.display()
        ),
    };
    terminal.note(&format!("Browsers get the light page: {why}."));
    Ok(Pages::light())
}

fn token(variable: &str) -> Result<Option<Token>, Failure> {
    let token = std::env::var_os(variable).map(|text| Token::new(&text.to_string_lossy()));
    token.transpose().map_err(|why| Failure::new(format_args!("{variable} is unfit: {why}")))
}

fn options(args: &ServerArgs, pages: Pages) -> Result<Options, Failure> {
    let address = args.listen.unwrap_or((Ipv4Addr::LOCALHOST, PORT).into());
    let mut tokens = Tokens { look: token("HOTWORK_TOKEN")?, change: None };
    if args.allow_changes {
        let own = token("HOTWORK_CHANGE_TOKEN")?;
        tokens.change = Some(own.map_or_else(Token::random, Ok).map_err(Failure::new)?);
    }
    let certificate = match args.cert.as_ref().zip(args.key.as_ref()) {
        Some((chain, key)) => Some(Certificate::read(chain, key)),
        None => args.https.then(|| Certificate::self_signed(&args.host, address.ip())),
    };
    let certificate = certificate.transpose().map_err(Failure::new)?;
    Ok(Options {
        address,
        hosts: args.host.clone(),
        tokens,
        certificate,
        pages,
        ..Options::default()
    })
}

fn status(workshop: &Workshop) -> Result<Box<Status>, Failure> {
    match workshop.answer(Request::Status(u64::MAX)).map_err(Failure::new)? {
        talk::Reply::Status(status) => Ok(status),
        _ => Err(Failure::new("the run has no status")),
    }
}

fn open(args: &Args, workshop: &Workshop) -> Result<(), Failure> {
    let opening = Opening { live: args.server.live, ..args.opening.of(&args.file)? };
    workshop.open(&args.file, &opening).map_err(Failure::new)?;
    let problems = status(workshop)?.problems;
    problems.iter().filter(|problem| !problem.is_error).for_each(|warning| tell(&warning.text));
    Ok(())
}

pub fn run(args: Args, terminal: &mut Terminal, as_json: bool) -> Result<Reply, Failure> {
    let pages = pages(terminal)?;
    // Only a server that takes changes can have unsaved work.
    let stash = desk::Options::default().stash.filter(|_| args.server.allow_changes);
    let workshop = Workshop::new(desk::Options { stash });
    terminal.catch_interrupts();
    if let Some(folder) = &args.export {
        return export(&args, folder, &workshop, &pages, terminal);
    }

    let options = options(&args.server, pages)?;
    let has_viewer = options.pages.has_viewer();
    let fingerprint = options.certificate.as_ref().map(|own| own.fingerprint().to_owned());
    // A port that is taken is found before a live run opens its links.
    let server = Server::start(workshop.clone(), options).map_err(Failure::new)?;
    open(&args, &workshop)?;
    if fingerprint.is_none() && !server.address().ip().is_loopback() {
        terminal.warning("without `--https`, others on the network can read the tokens");
    }
    let Tokens { look, change } = server.tokens();
    let about = json!({
        "url": server.link(look.as_ref()),
        "change_url": change.as_ref().map(|token| server.link(Some(token))),
        "api_url": format!("{}/api", server.origin()),
        "token": look.as_ref().map(Token::text),
        "change_token": change.as_ref().map(Token::text),
        "certificate_sha256": fingerprint,
        "viewer": if has_viewer { "full" } else { "light" },
    });
    let text = if as_json { about.to_string() } else { in_words(&about) };
    // Whoever started the server may have stopped reading.
    let _ = writeln!(std::io::stdout(), "{text}");
    if server.address().ip().is_unspecified() && args.server.host.is_empty() {
        tell("On another device, put this computer's address in the place of `localhost`.");
    }
    tell("Ctrl-C stops the server.");
    while !terminal.is_cancelled() {
        std::thread::sleep(POLL);
    }
    if status(&workshop)?.unsaved {
        terminal.warning("some changes were not saved; `hotwork view` offers them back");
    }
    Ok(Reply::printed())
}

fn in_words(about: &Value) -> String {
    let rows = [
        ("To look", "url"),
        ("To change", "change_url"),
        ("JSON API", "api_url"),
        ("Certificate", "certificate_sha256"),
    ];
    let line = |(name, key): (&str, &str)| Some(format!("{name:13}{}", about[key].as_str()?));
    rows.into_iter().filter_map(line).collect::<Vec<_>>().join("\n")
}

fn export(
    args: &Args,
    folder: &Path,
    workshop: &Workshop,
    pages: &Pages,
    terminal: &mut Terminal,
) -> Result<Reply, Failure> {
    if folder.exists() && !folder.read_dir().is_ok_and(|mut entries| entries.next().is_none()) {
        let folder = folder.display();
        return Err(Failure::new(format_args!(
            "{folder} is in the way; give a new or empty folder"
        )));
    }
    open(args, workshop)?;
    while let Some(busy) = status(workshop)?.busy {
        if terminal.is_cancelled() {
            return Err(Failure::new("the export was stopped"));
        }
        terminal.progress(&busy.what, busy.share.unwrap_or(0.0).into());
        std::thread::sleep(POLL);
    }
    let status = status(workshop)?;
    if let Some(problem) = status.problems.iter().find(|problem| problem.is_error) {
        return Err(Failure::new(problem.text.trim_start_matches("error: ")));
    }

    let stills =
        Stills { count: args.stills.unwrap_or(48).into(), size: args.size.unwrap_or([960, 540]) };
    let files = export_site(workshop, pages, folder, stills, &mut |share| {
        terminal.progress("Drawing stills", share);
        !terminal.is_cancelled()
    })
    .map_err(Failure::new)?;
    let index = folder.join("index.html").display().to_string();
    let json = json!({
        "index": index,
        "files": files.iter().map(|file| file.display().to_string()).collect::<Vec<_>>(),
        "viewer": if pages.has_viewer() { "full" } else { "light" },
    });
    let mut reply = Reply::new(json, format!("Wrote {index} and {} more files.", files.len() - 1));
    let mut findings = status.digest.iter().flat_map(|digest| &digest.findings);
    reply.has_fault = findings.any(|flag| flag.finding.severity == Severity::Fault);
    Ok(reply)
}

//! The link to a manufacturing execution system: a job is fetched, and results are posted, as JSON.

mod courier;
mod outbox;

use std::sync::Arc;
use std::time::Duration;

use hotwork_core::Mistake;
use hotwork_plc::Mes;
use serde_json::Value;

pub use courier::{Courier, Delivery};
pub use outbox::Outbox;

const MAX_JOB_BYTES: u64 = 1 << 20;
/// The pause after a failed request doubles from the first of these to the second.
const PAUSES: [Duration; 2] = [Duration::from_millis(200), Duration::from_secs(5)];

fn pause(failures: u32) -> Duration {
    (PAUSES[0] * (1 << failures.min(8))).min(PAUSES[1])
}

/// Makes requests of one MES.
pub struct Client {
    settings: Mes,
    agent: ureq::Agent,
    authorization: Option<String>,
}

/// Why a request came to nothing.
enum Failure {
    /// It may well work later.
    Passing(String),
    /// The server answered with this status.
    Status(u16),
}

impl std::fmt::Display for Failure {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Passing(cause) => f.write_str(cause),
            Self::Status(status @ (401 | 403)) => {
                write!(f, "it answered {status}, so check the token")
            }
            Self::Status(status @ 300..=399) => {
                write!(f, "it answered {status}, and a redirection is not followed")
            }
            Self::Status(status) => write!(f, "it answered {status}"),
        }
    }
}

/// Public roots, or those of the PEM file that `SSL_CERT_FILE` names, as a works' own MES needs.
fn roots() -> ureq::tls::RootCerts {
    let pem = std::env::var_os("SSL_CERT_FILE").and_then(|path| std::fs::read(path).ok());
    let certificates =
        pem.iter().flat_map(|pem| ureq::tls::parse_pem(pem)).filter_map(|item| match item {
            Ok(ureq::tls::PemItem::Certificate(certificate)) => Some(certificate),
            _ => None,
        });
    match certificates.collect::<Vec<_>>() {
        own if own.is_empty() => ureq::tls::RootCerts::WebPki,
        own => ureq::tls::RootCerts::Specific(Arc::new(own)),
    }
}

impl Client {
    /// Reads the token from the environment.
    pub fn new(settings: &Mes) -> Result<Self, Mistake> {
        let token = settings
            .token_env
            .as_deref()
            .map(|name| crate::secret(name, "mes.token_env"))
            .transpose()?;
        if token
            .as_ref()
            .is_some_and(|token| !token.trim().bytes().all(|byte| byte.is_ascii_graphic()))
        {
            return Err(Mistake::new(
                "the token for the MES holds a space or a character that is not ASCII",
                "set the variable to the token alone, without `Bearer`",
            ));
        }
        #[allow(
            deprecated,
            reason = "the other provider takes minutes to compile, and needs CMake"
        )]
        let provider = rustls::crypto::ring::default_provider();
        let tls = ureq::tls::TlsConfig::builder()
            .unversioned_rustls_crypto_provider(Arc::new(provider))
            .root_certs(roots());
        // The token goes to the scene's URL and nowhere else: through no proxy, and after no redirection.
        let config = ureq::Agent::config_builder()
            .timeout_global(Some(settings.timeout))
            .http_status_as_error(false)
            .max_redirects(0)
            .proxy(None)
            .user_agent(concat!("hotwork/", env!("CARGO_PKG_VERSION")))
            .tls_config(tls.build());
        let authorization = token.map(|token| format!("Bearer {}", token.trim()));
        Ok(Self { settings: settings.clone(), agent: config.build().new_agent(), authorization })
    }

    fn signed<Body>(&self, request: ureq::RequestBuilder<Body>) -> ureq::RequestBuilder<Body> {
        let request = request.header("Accept", "application/json");
        self.authorization
            .iter()
            .fold(request, |request, value| request.header("Authorization", value))
    }

    fn get(&self, url: &str) -> Result<Vec<u8>, Failure> {
        let passing = |error: ureq::Error| Failure::Passing(error.to_string());
        let mut response = self.signed(self.agent.get(url)).call().map_err(passing)?;
        if !response.status().is_success() {
            return Err(Failure::Status(response.status().as_u16()));
        }
        response.body_mut().with_config().limit(MAX_JOB_BYTES).read_to_vec().map_err(passing)
    }

    fn post(&self, key: &str, body: &[u8]) -> Result<(), Failure> {
        let request = self.agent.post(self.settings.results.as_deref().unwrap_or_default());
        let request = self
            .signed(request)
            .header("Content-Type", "application/json")
            .header("Idempotency-Key", key);
        match request
            .send(body)
            .map_err(|error| Failure::Passing(error.to_string()))?
            .status()
            .as_u16()
        {
            // A conflict says that the server has this key already.
            200..300 | 409 => Ok(()),
            status => Err(Failure::Status(status)),
        }
    }

    /// The job, if the scene has one. `go_on` is asked between tries.
    pub fn job(&self, go_on: &mut dyn FnMut() -> bool) -> Result<Option<Job>, Mistake> {
        let Some(url) = &self.settings.job else { return Ok(None) };
        let failed = |cause: &dyn std::fmt::Display, mend: &str| {
            Mistake::new(format!("the job cannot be fetched from {url}: {cause}"), mend)
        };
        let mut failures = 0;
        let bytes = loop {
            match self.get(url) {
                Ok(bytes) => break bytes,
                Err(Failure::Passing(_) | Failure::Status(408 | 429 | 500..))
                    if failures < self.settings.retries && go_on() =>
                {
                    std::thread::sleep(pause(failures));
                    failures += 1;
                }
                Err(failure) => {
                    return Err(failed(
                        &failure,
                        "check `mes.job` and the server, or run with `--no-mes`",
                    ));
                }
            }
        };
        let text = hotwork_core::decode_text(&bytes).unwrap_or_default();
        let job = serde_json::from_str(&text).ok().filter(Value::is_object);
        let job: Value =
            job.ok_or_else(|| failed(&"the answer is not a JSON object", "check `mes.job`"))?;
        let overrides = self.settings.parameters.iter().map(|(field, key)| {
            let nested = || field.split('.').try_fold(&job, |outer, name| outer.get(name));
            let is_plain =
                |value: &Value| value.is_string() || value.is_number() || value.is_boolean();
            match job.get(field).or_else(nested) {
                Some(value)
                    if is_plain(value)
                        || value.as_array().is_some_and(|list| list.iter().all(is_plain)) =>
                {
                    Ok(format!("{key}={value}"))
                }
                _ => Err(failed(
                    &format_args!(
                        "it has no text or number at `{}`",
                        hotwork_core::printable(field)
                    ),
                    "check `mes.parameters`",
                )),
            }
        });
        Ok(Some(Job { overrides: overrides.collect::<Result<_, _>>()?, id: job["id"].clone() }))
    }
}

/// What an MES has asked for.
pub struct Job {
    /// Its field `id`, or null.
    pub id: Value,
    /// Its parameters, each as `KEY=VALUE`.
    pub overrides: Vec<String>,
}

//! The OPC UA client. It reads and writes once a cycle, since a PLC's subscriptions are seldom faster
//! than 100 ms, and it writes each node in the type that the node has.

use std::collections::HashMap;
use std::future::Future;
use std::str::FromStr;
use std::sync::Arc;
use std::time::Duration;

use hotwork_core::Mistake;
use hotwork_plc::{Binding, OpcUa, Security, TagId, Wire};
use opcua::client::{ClientBuilder, IdentityToken, Session};
use opcua::crypto::SecurityPolicy;
use opcua::types::{
    AttributeId, DataValue, MessageSecurityMode, NodeId, ReadValueId, StatusCode,
    TimestampsToReturn, Variant, WriteValue,
};
use tokio::runtime::Runtime;

use super::certificates::Folder;
use super::{APPLICATION_NAME, APPLICATION_URI, number, variant};
use crate::poll::{Dial, Failure, Line};

/// Most nodes in one request. An S7-1200 takes this many.
const MAX_NODES: usize = 500;
/// Opening a secure session takes a small PLC seconds.
const LEAST_CONNECT_TIME: Duration = Duration::from_secs(10);

pub(crate) struct Client {
    url: String,
    security: Security,
    login: Option<(String, String)>,
    folder: Folder,
    runtime: Arc<Runtime>,
}

pub(crate) struct Connection {
    session: Arc<Session>,
    events: tokio::task::JoinHandle<StatusCode>,
    runtime: Arc<Runtime>,
    patience: Duration,
    /// A value of each node that is written, which shows its type.
    samples: HashMap<TagId, Variant>,
}

impl Client {
    pub fn new(settings: &OpcUa, url: &str) -> Result<Self, Mistake> {
        Ok(Self {
            url: url.to_owned(),
            security: settings.security,
            login: super::login(settings)?,
            folder: Folder::open(settings, "localhost")?,
            runtime: Arc::new(super::runtime()?),
        })
    }

    async fn connect(
        &self,
        patience: Duration,
    ) -> Result<(Arc<Session>, tokio::task::JoinHandle<StatusCode>), Failure> {
        let built = ClientBuilder::new()
            .application_name(APPLICATION_NAME)
            .application_uri(APPLICATION_URI)
            .product_uri(APPLICATION_URI)
            .pki_dir(&self.folder.path)
            .session_retry_limit(0)
            .session_timeout(10_000)
            .request_timeout(patience.max(LEAST_CONNECT_TIME))
            .ignore_clock_skew(true)
            .client();
        let mut client = built.map_err(|causes| causes.join(", "))?;
        let (policy, mode) = match self.security {
            Security::None => (SecurityPolicy::None, MessageSecurityMode::None),
            Security::Sign => (SecurityPolicy::Basic256Sha256, MessageSecurityMode::Sign),
            Security::Encrypt => {
                (SecurityPolicy::Basic256Sha256, MessageSecurityMode::SignAndEncrypt)
            }
        };
        let endpoints = client.get_server_endpoints_from_url(self.url.as_str()).await;
        let endpoints = endpoints.map_err(|error| self.explain(error.status()))?;
        let suits = |endpoint: &&opcua::types::EndpointDescription| {
            endpoint.security_mode == mode
                && endpoint.security_policy_uri.as_ref() == policy.to_uri()
        };
        let Some(mut endpoint) = endpoints.iter().find(suits).cloned() else {
            return Err(format!(
                "it offers no endpoint with {policy} and the mode {mode}; change `security`, or the server"
            ));
        };
        // A server names itself as it likes, which need not be how it is reached from here.
        endpoint.endpoint_url = self.url.as_str().into();
        let identity = match &self.login {
            Some((user, password)) => IdentityToken::new_user_name(user, password.as_str()),
            None => IdentityToken::Anonymous,
        };
        let (session, events) = client
            .connect_to_endpoint_directly(endpoint, identity)
            .map_err(|error| self.explain(error.status()))?;
        let mut events = events.spawn();
        tokio::select! {
            _ = session.wait_for_connection() => Ok((session, events)),
            ended = &mut events => Err(self.explain(ended.unwrap_or(StatusCode::BadUnexpectedError))),
        }
    }

    fn explain(&self, status: StatusCode) -> Failure {
        let mend = match status {
            _ if !self.folder.rejected().is_empty() => {
                "; if the certificate in `rejected` is the server's, move it to `trusted` in the folder of certificates"
            }
            StatusCode::BadUserAccessDenied
            | StatusCode::BadIdentityTokenRejected
            | StatusCode::BadIdentityTokenInvalid => "; check `user` and the password",
            StatusCode::BadSecurityChecksFailed | StatusCode::BadCertificateUntrusted => {
                "; make the server trust `own/cert.der` from the folder of certificates"
            }
            _ => "",
        };
        format!("{status}{mend}")
    }
}

fn within<T>(
    runtime: &Runtime,
    patience: Duration,
    work: impl Future<Output = Result<T, Failure>>,
) -> Result<T, Failure> {
    let timed = runtime.block_on(async { tokio::time::timeout(patience, work).await });
    timed.unwrap_or_else(|_| Err("it did not answer in time".to_owned()))
}

fn node_text(row: &Binding) -> &str {
    row.node.as_deref().unwrap_or_default()
}

fn node(row: &Binding) -> Result<NodeId, Failure> {
    NodeId::from_str(node_text(row)).map_err(|_| refusal(row, "is not a node id"))
}

fn refusal(row: &Binding, what: impl std::fmt::Display) -> Failure {
    format!("`{}` {what}", hotwork_core::printable(node_text(row)))
}

impl Dial for Client {
    type Line = Connection;

    fn name(&self) -> String {
        format!("the OPC UA server at {}", self.url)
    }

    fn rows(&self, all: &[Binding]) -> Vec<Binding> {
        all.iter().filter(|row| row.node.is_some()).cloned().collect()
    }

    fn dial(&mut self, patience: Duration) -> Result<Connection, Failure> {
        self.folder.adopt_trusted();
        let (session, events) =
            within(&self.runtime, patience.max(LEAST_CONNECT_TIME), self.connect(patience))?;
        Ok(Connection {
            session,
            events,
            runtime: self.runtime.clone(),
            patience,
            samples: HashMap::new(),
        })
    }
}

impl Connection {
    /// Each node's value, which is a number or a switch.
    fn values(&self, rows: &[&Binding]) -> Result<Vec<Variant>, Failure> {
        let mut values = Vec::with_capacity(rows.len());
        for rows in rows.chunks(MAX_NODES) {
            let nodes: Vec<_> = rows
                .iter()
                .map(|row| node(row).map(ReadValueId::from))
                .collect::<Result<_, _>>()?;
            let read = async {
                self.session
                    .read(&nodes, TimestampsToReturn::Neither, 0.0)
                    .await
                    .map_err(|error| error.status().to_string())
            };
            let answers = within(&self.runtime, self.patience, read)?;
            if answers.len() != rows.len() {
                return Err("its answer had the wrong length".to_owned());
            }
            for (row, answer) in rows.iter().zip(answers) {
                values.push(match (answer.status(), answer.value) {
                    (status, _) if status.is_bad() => {
                        return Err(refusal(row, format_args!("cannot be read: {status}")));
                    }
                    (_, Some(value)) if number(&value).is_some() => value,
                    _ => return Err(refusal(row, "holds neither a number nor a switch")),
                });
            }
        }
        Ok(values)
    }
}

impl Line for Connection {
    fn read(&mut self, rows: &[Binding]) -> Result<Vec<f64>, Failure> {
        let values = self.values(&rows.iter().collect::<Vec<_>>())?;
        let si = |(row, value): (&Binding, &Variant)| {
            row.wire.value(number(value).map_or(f64::NAN, |(raw, _)| raw))
        };
        Ok(rows.iter().zip(&values).map(si).collect())
    }

    fn write(&mut self, rows: &[Binding], values: &[(f64, bool)]) -> Result<(), Failure> {
        let unknown: Vec<_> =
            rows.iter().filter(|row| !self.samples.contains_key(&row.tag)).collect();
        let samples = self.values(&unknown)?;
        self.samples.extend(unknown.iter().map(|row| row.tag).zip(samples));
        let marked: Vec<_> = rows.iter().zip(values).filter(|(_, (_, is_new))| *is_new).collect();
        for marked in marked.chunks(MAX_NODES) {
            let writes = marked.iter().map(|(row, (value, _))| {
                let (sample, scaled) =
                    (&self.samples[&row.tag], value * row.wire.gain + row.wire.offset);
                let value = match number(sample) {
                    Some((_, Some(kind))) => variant(kind, Wire { kind, ..row.wire }.raw(*value)),
                    _ if matches!(sample, Variant::UInt64(_)) => (scaled.round() as u64).into(),
                    _ => (scaled.round() as i64).into(),
                };
                // An S7 refuses a write that carries a status or a time.
                let value = DataValue::value_only(value);
                Ok(WriteValue {
                    node_id: node(row)?,
                    attribute_id: AttributeId::Value as u32,
                    value,
                    ..Default::default()
                })
            });
            let writes: Vec<_> = writes.collect::<Result<_, Failure>>()?;
            let write = async {
                self.session.write(&writes).await.map_err(|error| error.status().to_string())
            };
            let statuses = within(&self.runtime, self.patience, write)?;
            if let Some(((row, _), status)) =
                marked.iter().zip(statuses).find(|(_, status)| status.is_bad())
            {
                return Err(refusal(row, format_args!("cannot be written: {status}")));
            }
        }
        Ok(())
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        // A small PLC has few sessions, and keeps one that is not closed until it times out.
        let close = async { Ok(self.session.disconnect().await) };
        let _ = within(&self.runtime, Duration::from_millis(250), close);
        self.events.abort();
    }
}

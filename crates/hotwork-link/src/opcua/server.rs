//! The OPC UA server: its endpoints, and telling subscribers of each cycle.

use std::collections::HashSet;
use std::net::{SocketAddr, ToSocketAddrs};
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use hotwork_core::Mistake;
use hotwork_plc::{OpcUa, Security};
use opcua::crypto::SecurityPolicy;
use opcua::server::address_space::AddressSpace;
use opcua::server::node_manager::ServerContext;
use opcua::server::node_manager::memory::{InMemoryNodeManager, InMemoryNodeManagerBuilder};
use opcua::server::{
    ANONYMOUS_USER_TOKEN_ID, ServerBuilder, ServerEndpoint, ServerHandle, ServerUserToken,
};
use opcua::types::{AttributeId, DateTime, MessageSecurityMode};
use tokio::net::{TcpListener, TcpSocket};

use super::certificates::Folder;
use super::nodes::{Nodes, data_value};
use super::{APPLICATION_NAME, APPLICATION_URI};
use crate::cannot_listen;
use crate::image::Image;

const MAX_SESSIONS: usize = 64;
/// A session that makes no request for this long is over, whatever its client asked for.
const LONGEST_SESSION_TIMEOUT_MS: u64 = 15_000;
const MAX_MONITORED_ITEMS: usize = 100_000;
/// Subscriptions are served once a cycle, within these bounds.
const PUBLISH_INTERVAL_MS: [u64; 2] = [2, 50];
/// Sessions are looked at this often, and certificates that often.
const SESSION_INTERVAL: Duration = Duration::from_millis(20);
const CERTIFICATE_INTERVAL: Duration = Duration::from_millis(500);

fn bind(address: SocketAddr) -> std::io::Result<TcpListener> {
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    // Connections inherit this. Without it, two answers in a row wait for an acknowledgement.
    socket.set_nodelay(true)?;
    // On Windows the option would let another program take the port.
    socket.set_reuseaddr(cfg!(unix))?;
    socket.bind(address)?;
    socket.listen(128)
}

pub(crate) fn serve(
    image: Arc<Image>,
    settings: &OpcUa,
    listen: &str,
) -> Result<JoinHandle<()>, Mistake> {
    let (login, runtime) = (super::login(settings)?, super::runtime()?);
    let entered = runtime.enter();
    let failed = |error| cannot_listen("OPC UA", listen, &error);
    let address = listen.to_socket_addrs().map_err(failed)?.next();
    let listener =
        address.map_or_else(|| Err(std::io::ErrorKind::NotFound.into()), bind).map_err(failed)?;
    let address = listener.local_addr().map_err(failed)?;
    // The endpoints must name something that a client can connect to.
    let own_name = || opcua::crypto::X509Data::computer_hostnames().into_iter().next();
    let host = address.ip().is_unspecified().then(own_name).flatten();
    let host =
        host.unwrap_or_else(|| listen.rsplit_once(':').map_or(listen, |(host, _)| host).to_owned());
    let folder = Folder::open(settings, host.trim_matches(['[', ']']))?;

    let interval_ms =
        (image.plc.cycle.as_millis() as u64).clamp(PUBLISH_INTERVAL_MS[0], PUBLISH_INTERVAL_MS[1]);
    let its_image = image.clone();
    let nodes = move |context: ServerContext, space: &mut AddressSpace| {
        Nodes::new(its_image, &context, space)
    };
    let mut builder = ServerBuilder::new()
        .application_name(APPLICATION_NAME)
        .application_uri(APPLICATION_URI)
        .product_uri(APPLICATION_URI)
        .pki_dir(&folder.path)
        .host(&host)
        .port(address.port())
        .discovery_urls(vec![format!("opc.tcp://{host}:{}/", address.port())])
        .max_sessions(MAX_SESSIONS)
        .max_session_timeout_ms(LONGEST_SESSION_TIMEOUT_MS)
        .subscription_poll_interval_ms(interval_ms / 2)
        .with_node_manager(InMemoryNodeManagerBuilder::new(nodes));
    let limits = builder.limits_mut();
    limits.subscriptions.min_sampling_interval_ms = 0.0;
    limits.subscriptions.min_publishing_interval_ms = interval_ms as f64;
    limits.subscriptions.max_monitored_items_per_sub = MAX_MONITORED_ITEMS;
    limits.operational.max_monitored_items_per_call = MAX_MONITORED_ITEMS;
    let users = [if login.is_some() { "user" } else { ANONYMOUS_USER_TOKEN_ID }.to_owned()];
    if let Some((user, password)) = login {
        builder = builder.add_user_token("user", ServerUserToken::user_pass(user, password));
    }
    let modes = match settings.security {
        Security::None => &[(SecurityPolicy::None, MessageSecurityMode::None)][..],
        Security::Sign => &[
            (SecurityPolicy::Basic256Sha256, MessageSecurityMode::Sign),
            (SecurityPolicy::Basic256Sha256, MessageSecurityMode::SignAndEncrypt),
        ],
        Security::Encrypt => {
            &[(SecurityPolicy::Basic256Sha256, MessageSecurityMode::SignAndEncrypt)]
        }
    };
    for (policy, mode) in modes {
        let mut endpoint = ServerEndpoint::new("/", *policy, *mode, &users);
        // A password is encrypted even where nothing else is.
        endpoint.password_security_policy =
            settings.login.as_ref().map(|_| SecurityPolicy::Basic256Sha256.to_string());
        builder = builder.add_endpoint(mode.to_string(), endpoint);
    }
    let (server, handle) = builder.build().map_err(|cause| {
        Mistake::new(format!("the OPC UA server cannot start: {cause}"), "check `plc.opcua`")
    })?;
    runtime.spawn(server.run_with(listener));
    drop(entered);
    image.lock().tell(false, format!("The OPC UA server listens on opc.tcp://{address}."));
    Ok(std::thread::spawn(move || {
        attend(&image, &handle, &folder);
        handle.cancel();
        runtime.shutdown_timeout(Duration::from_millis(200));
    }))
}

/// Tells subscribers what each cycle has changed, until the link is closed.
fn attend(image: &Image, handle: &ServerHandle, folder: &Folder) {
    let Some(manager) = handle.node_managers().get_of_type::<InMemoryNodeManager<Nodes>>() else {
        return;
    };
    let nodes = manager.inner();
    let (mut told, mut cycles) = (image.lock().values.clone(), 0);
    let (mut rejected, mut looked): (HashSet<_>, _) =
        (folder.rejected().into_iter().collect(), Instant::now());
    let count = image.plc.handshake.cycle.index();
    loop {
        let shared = image.wait(SESSION_INTERVAL, |shared| shared.cycles != cycles);
        if shared.closed {
            return;
        }
        cycles = shared.cycles;
        let values = if shared.cut { told.clone() } else { shared.values.clone() };
        drop(shared);
        let time = DateTime::now();
        let changed =
            (0..values.len()).filter(|index| values[*index].to_bits() != told[*index].to_bits());
        // The count comes last, so that whoever waits for it has the rest.
        let changed = changed
            .clone()
            .filter(|index| *index != count)
            .chain(changed.filter(|index| *index == count));
        handle.subscriptions().maybe_notify(
            changed.map(|index| (&nodes.rows[index].0, AttributeId::Value)),
            |id, _, _, _| {
                nodes.row_of(id).map(|row| data_value(row, values[row.tag.index()], time))
            },
        );
        told = values;
        nodes.watch_sessions();
        if looked.elapsed() > CERTIFICATE_INTERVAL {
            looked = Instant::now();
            folder.adopt_trusted();
            for file in folder.rejected().into_iter().filter(|file| rejected.insert(file.clone())) {
                let message = format!(
                    "An OPC UA client was turned away, because its certificate is not trusted. If it is yours, move `{}` from `rejected` to `trusted` in the folder of certificates.",
                    hotwork_core::printable(
                        &file.file_name().unwrap_or_default().to_string_lossy()
                    )
                );
                image.lock().complain("link_error", message);
            }
        }
    }
}

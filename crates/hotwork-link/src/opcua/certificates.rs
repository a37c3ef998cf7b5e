//! The folder of certificates: `own`, `private`, `trusted` and `rejected`.

use std::fs;
use std::path::{Path, PathBuf};

use hotwork_core::Mistake;
use hotwork_plc::{OpcUa, Security};
use opcua::crypto::{CertificateStore, X509Data};
use opcua::types::ApplicationDescription;

use super::{APPLICATION_NAME, APPLICATION_URI};

const CERTIFICATE: &str = "own/cert.der";
const KEY: &str = "private/private.pem";

pub(super) struct Folder {
    pub path: PathBuf,
    /// With no security and no password there is nothing to keep, and the folder goes with this.
    scratch: Option<tempfile::TempDir>,
}

fn files(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.map(|entry| entry.path()).collect()
}

impl Folder {
    /// Makes our own certificate for `host`, unless there is one.
    pub fn open(settings: &OpcUa, host: &str) -> Result<Self, Mistake> {
        let unusable = |path: &Path, cause: &dyn std::fmt::Display| {
            let message =
                format!("the OPC UA certificates in {} cannot be used: {cause}", path.display());
            Mistake::new(
                message,
                format!(
                    "`plc.opcua.certificates` must be a folder that can be written; without its {CERTIFICATE} and {KEY}, new ones are made"
                ),
            )
        };
        if settings.security == Security::None && settings.login.is_none() {
            let scratch =
                tempfile::tempdir().map_err(|error| unusable(&std::env::temp_dir(), &error))?;
            return Ok(Self { path: scratch.path().to_owned(), scratch: Some(scratch) });
        }
        let path = settings.certificates.clone();
        let mut private = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut private, 0o700);
        let made = fs::create_dir_all(&path)
            .and_then(|()| private.recursive(true).create(path.join("private")));
        made.map_err(|error| unusable(&path, &error))?;
        let application = ApplicationDescription {
            application_uri: APPLICATION_URI.into(),
            application_name: APPLICATION_NAME.into(),
            ..Default::default()
        };
        let data = X509Data::from((application, Some(vec![host.to_owned()])));
        let data = X509Data { certificate_duration_days: 3650, ..data };
        let is_new = !path.join(CERTIFICATE).exists() && !path.join(KEY).exists();
        let (_, certificate, key) =
            CertificateStore::new_with_x509_data(&path, false, None, None, is_new.then_some(data));
        if certificate.is_none() || key.is_none() {
            return Err(unusable(&path, &"its certificate or its key cannot be read"));
        }
        let folder = Self { path, scratch: None };
        folder.adopt_trusted();
        Ok(folder)
    }

    /// The store knows a certificate by a name of its own making. This gives that name to whatever the
    /// user has put into `trusted`, and takes it out of `rejected`.
    pub fn adopt_trusted(&self) {
        for file in files(&self.path.join("trusted")) {
            let Ok(certificate) = CertificateStore::read_cert(&file) else { continue };
            let name = CertificateStore::cert_file_name(&certificate);
            if !file.with_file_name(&name).exists() {
                let _ = fs::rename(&file, file.with_file_name(&name));
            }
            let _ = fs::remove_file(self.path.join("rejected").join(name));
        }
    }

    /// The certificates that have been turned away.
    pub fn rejected(&self) -> Vec<PathBuf> {
        if self.scratch.is_some() { Vec::new() } else { files(&self.path.join("rejected")) }
    }
}

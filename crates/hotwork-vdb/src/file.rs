//! The one way in: a file of any format, known by its content.

use std::borrow::Cow;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use crate::error::quoted;
use crate::grid::each_grid;
use crate::grid::tree::Tree;
use crate::input::Source;
use crate::metadata::{self, NAME};
use crate::{
    AnyGrid, Error, ErrorKind, Grid, GridClass, Metadata, ReadOptions, Result, Transform, Value,
    ValueType, Volume, dense, nanovdb, openvdb,
};

/// A volume file format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// OpenVDB, `.vdb`.
    OpenVdb,
    /// NanoVDB, `.nvdb`.
    NanoVdb,
    /// A DirectDraw Surface volume texture, `.dds`.
    Dds,
    /// A NumPy array, `.npy`.
    Npy,
    /// Voxels with no header, `.raw`.
    Raw,
}

impl Format {
    /// The format that a path's extension stands for, in any letter case.
    pub fn from_extension(path: impl AsRef<Path>) -> Option<Self> {
        Some(match path.as_ref().extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "vdb" => Self::OpenVdb,
            "nvdb" => Self::NanoVdb,
            "dds" => Self::Dds,
            "npy" => Self::Npy,
            "raw" => Self::Raw,
            _ => return None,
        })
    }

    /// The format whose magic number opens these bytes; eight are enough. Raw voxels have none.
    pub fn from_content(start: &[u8]) -> Option<Self> {
        let magics: [(&[u8], Self); 4] = [
            (&openvdb::MAGIC, Self::OpenVdb),
            (b"NanoVDB", Self::NanoVdb),
            (dense::dds::MAGIC, Self::Dds),
            (dense::npy::MAGIC, Self::Npy),
        ];
        magics.into_iter().find(|(magic, _)| start.starts_with(magic)).map(|(_, format)| format)
    }

    /// The usual name, such as `OpenVDB`.
    pub fn name(self) -> &'static str {
        match self {
            Self::OpenVdb => "OpenVDB",
            Self::NanoVdb => "NanoVDB",
            Self::Dds => "DDS",
            Self::Npy => "NumPy",
            Self::Raw => "raw",
        }
    }
}

/// What a file says about one grid, before its voxels are read.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct GridInfo {
    /// The name, which may be empty or shared.
    pub name: String,
    /// The format's own name for the stored type, such as `vec3s`, `Float8`, `BC1` or `ptdataidx32`.
    pub type_name: String,
    /// The type that reading gives, or `None` for a grid that cannot be read, such as points.
    pub value_type: Option<ValueType>,
    /// What the values mean.
    pub class: GridClass,
    /// Where the voxels are in the world.
    pub transform: Transform,
    /// The metadata.
    pub metadata: Metadata,
    /// The index of the grid whose voxels this one shares.
    pub instance_of: Option<usize>,
    /// What else the file holds for this grid, which reading leaves out, such as `the alpha channel`.
    pub unread: Vec<String>,
}

impl GridInfo {
    pub(crate) fn new(
        type_name: &str,
        value_type: Option<ValueType>,
        transform: Transform,
        metadata: Metadata,
    ) -> Self {
        Self {
            name: metadata::text(&metadata, NAME).unwrap_or_default().to_owned(),
            type_name: type_name.to_owned(),
            value_type,
            class: GridClass::of(&metadata),
            transform,
            metadata,
            instance_of: None,
            unread: Vec::new(),
        }
    }

    pub(crate) fn grid<T: Value>(&self, tree: Tree<T>) -> Grid<T> {
        Grid::from_parts(Arc::new(tree), self.transform, self.metadata.clone())
    }
}

/// How to get at one grid's voxels.
pub(crate) enum Place {
    OpenVdb(openvdb::Entry),
    NanoVdb(nanovdb::Entry),
    Dds(dense::dds::Level),
    Array(dense::Array),
}

/// What opening a file finds.
pub(crate) struct Listing {
    format: Format,
    pub version: String,
    pub metadata: Metadata,
    pub grids: Vec<GridInfo>,
    places: Vec<Place>,
}

impl Listing {
    pub fn new(format: Format, version: String) -> Self {
        Self { format, version, metadata: Metadata::new(), grids: Vec::new(), places: Vec::new() }
    }

    pub fn push(&mut self, info: GridInfo, place: Place) {
        self.grids.push(info);
        self.places.push(place);
    }
}

/// An open volume file of any [`Format`], known by its content.
///
/// Opening lists the grids and checks that the file is long enough for them. Voxels are read only when asked for.
pub struct VolumeFile<'a> {
    source: Source<'a>,
    path: Option<PathBuf>,
    listing: Listing,
    verify: bool,
}

impl std::fmt::Debug for VolumeFile<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("VolumeFile")
            .field("path", &self.path)
            .field("format", &self.format())
            .field("grids", &self.grids())
            .finish()
    }
}

impl VolumeFile<'static> {
    /// Opens a file.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::open_with(path, &ReadOptions::default())
    }

    /// Opens a file, with choices.
    pub fn open_with(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Self> {
        let path = path.as_ref();
        let open = || {
            // Opening a pipe would wait for a writer, so look first.
            if !std::fs::metadata(path)?.is_file() {
                return Err(Error::invalid(
                    "this is not a plain file; give the name of a volume file",
                ));
            }
            let file = File::open(path)?;
            Self::new(
                Source::File { len: file.metadata()?.len(), file: Mutex::new(file) },
                Some(path),
                options,
            )
        };
        open().map_err(|error| error.in_file(Some(path)))
    }
}

impl<'a> VolumeFile<'a> {
    /// Opens a file that is in memory, borrowed or owned.
    pub fn from_bytes(bytes: impl Into<Cow<'a, [u8]>>) -> Result<Self> {
        Self::from_bytes_with(bytes, &ReadOptions::default())
    }

    /// Opens a file that is in memory, with choices.
    pub fn from_bytes_with(bytes: impl Into<Cow<'a, [u8]>>, options: &ReadOptions) -> Result<Self> {
        Self::new(Source::Bytes(bytes.into()), None, options)
    }

    fn new(source: Source<'a>, path: Option<&Path>, options: &ReadOptions) -> Result<Self> {
        let content =
            Format::from_content(source.at(0).peek(8)?).filter(|_| options.raw.size.is_none());
        let named = path.and_then(Format::from_extension);
        let listing = match content {
            Some(Format::OpenVdb) => openvdb::list(&source)?,
            Some(Format::NanoVdb) => nanovdb::list(&source)?,
            Some(Format::Dds) => dense::dds::list(&source, options.mip_level)?,
            Some(Format::Npy) => dense::npy::list(&source, options.axes)?,
            _ if options.raw.size.is_some()
                || named == Some(Format::Raw)
                || dense::raw::is_described_by(path) =>
            {
                dense::raw::list(&source, &options.raw, path)?
            }
            _ if source.len() < 8 => {
                return Err(Error::truncated(format_args!("it has only {} bytes", source.len()))
                    .at(source.len()));
            }
            _ => {
                let message = "this is no OpenVDB, NanoVDB, DDS or NumPy file, by its first bytes; for raw voxels give their size and type";
                return Err(Error::new(ErrorKind::UnknownFormat, message).at(0));
            }
        };
        Ok(Self {
            source,
            path: path.map(Path::to_owned),
            listing,
            verify: !options.ignore_checksums,
        })
    }

    /// The format.
    pub fn format(&self) -> Format {
        self.listing.format
    }

    /// The version of the format, such as `224` or `32.4.2`. It is empty where the format has none.
    pub fn version(&self) -> &str {
        &self.listing.version
    }

    /// The metadata of the file as a whole.
    pub fn metadata(&self) -> &Metadata {
        &self.listing.metadata
    }

    /// Every grid in the file's order, whether it can be read or not.
    pub fn grids(&self) -> &[GridInfo] {
        &self.listing.grids
    }

    /// The index of the first grid with a name. As in OpenVDB, `density[1]` is the second of those named `density`.
    ///
    /// With no name, it is the grid called `density`, or else the first that can be read.
    /// The error lists the names that there are.
    pub fn find(&self, name: Option<&str>) -> Result<usize> {
        let grids = self.grids();
        let named = |name: &'_ str, nth: usize| {
            (0..grids.len()).filter(|&i| grids[i].name == name).nth(nth)
        };
        let usable = || (0..grids.len()).filter(|&i| grids[i].value_type.is_some());
        let found = match name {
            Some(name) => named(name, 0).or_else(|| {
                let (name, nth) = name.strip_suffix(']')?.rsplit_once('[')?;
                named(name, nth.parse().ok()?)
            }),
            None => usable().find(|&i| grids[i].name == "density").or_else(|| usable().next()),
        };
        found.ok_or_else(|| {
            self.not_found(&name.map_or("no grid that can be read".into(), |name| {
                format!("no grid named {}", quoted(name))
            }))
        })
    }

    fn not_found(&self, what: &str) -> Error {
        let describe = |grid: &GridInfo| match grid.value_type {
            Some(_) => quoted(&grid.name),
            None => format!(
                "{} (of type {}, which cannot be read)",
                quoted(&grid.name),
                quoted(&grid.type_name)
            ),
        };
        let names: Vec<_> = self.grids().iter().take(20).map(describe).collect();
        let has = match self.grids().len() {
            0 => "no grids at all".to_owned(),
            1..=20 => names.join(", "),
            count => format!("{} and {} more", names.join(", "), count - 20),
        };
        Error::new(ErrorKind::NotFound, format!("there is {what}; the file has {has}"))
            .in_file(self.path.as_deref())
    }

    /// Runs a reader on the grid at an index, and adds the place to its error.
    fn with_grid<R>(
        &self,
        index: usize,
        read: impl FnOnce(&GridInfo, &Place) -> Result<R>,
    ) -> Result<R> {
        let info = self
            .grids()
            .get(index)
            .ok_or_else(|| self.not_found(&format!("no grid number {index}")))?;
        read(info, &self.listing.places[info.instance_of.unwrap_or(index)])
            .map_err(|error| error.in_grid(&info.name).in_file(self.path.as_deref()))
    }

    /// Reads the grid that [`find`](Self::find) gives for a name, or for none.
    pub fn read(&self, name: Option<&str>) -> Result<AnyGrid> {
        self.read_index(self.find(name)?)
    }

    /// Reads the grid at an index of [`grids`](Self::grids).
    pub fn read_index(&self, index: usize) -> Result<AnyGrid> {
        self.with_grid(index, |info, place| {
            let value_type = info.value_type.ok_or_else(|| {
                Error::unsupported(format!(
                    "a grid of type {} cannot be read as a volume; choose another grid",
                    quoted(&info.type_name)
                ))
            })?;
            match place {
                Place::OpenVdb(entry) => openvdb::read_grid(&self.source, entry, info, value_type),
                Place::NanoVdb(entry) => nanovdb::read_grid(&self.source, entry, info, self.verify),
                Place::Dds(level) => level.read(&self.source, info),
                Place::Array(array) => array.read(&self.source, info),
            }
        })
    }

    /// Reads only where the grid at an index is active. In a `.vdb` file this works for grids of points too.
    pub fn read_active_mask(&self, index: usize) -> Result<Grid<bool>> {
        self.with_grid(index, |info, place| match place {
            Place::OpenVdb(entry) => openvdb::read_active_mask(&self.source, entry, info),
            _ => Ok(each_grid!(self.read_index(index)?, grid => grid.active_mask())),
        })
    }

    /// Reads every grid that can be read, and skips the others. Instances share their voxels.
    pub fn read_all(&self) -> Result<Volume> {
        let mut by_owner = std::collections::BTreeMap::<usize, AnyGrid>::new();
        let mut grids = Vec::new();
        for (index, info) in
            self.grids().iter().enumerate().filter(|(_, info)| info.value_type.is_some())
        {
            let owner = info.instance_of.unwrap_or(index);
            let mut grid =
                by_owner.get(&owner).cloned().map_or_else(|| self.read_index(index), Ok)?;
            by_owner.insert(owner, grid.clone());
            each_grid!(&mut grid, grid => *grid = Grid::from_parts(grid.tree.clone(), info.transform, info.metadata.clone()));
            grids.push(grid);
        }
        Ok(Volume { grids, metadata: self.metadata().clone() })
    }
}

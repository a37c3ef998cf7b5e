//! The flags that say how to write a volume.

use hotwork_vdb::{
    AxisOrder, ByteOrder, Compression, Encoding, NanoVersion, ScalarType, WriteOptions,
};

use super::input::{AXES, BYTE_ORDERS};
use super::{not_negative, one_of};

const COMPRESSIONS: &[(&str, Compression)] =
    &[("none", Compression::None), ("zip", Compression::Zip), ("blosc", Compression::Blosc)];
const VERSIONS: &[(&str, NanoVersion)] =
    &[("32.4", NanoVersion::V32_4), ("32.9", NanoVersion::V32_9)];

#[derive(clap::Args)]
#[command(next_help_heading = "Writing")]
pub struct OutputArgs {
    /// For .vdb and .nvdb [default: blosc for .vdb, none for .nvdb]
    #[arg(long, value_name = "CODEC", value_parser = one_of(COMPRESSIONS))]
    compression: Option<Compression>,
    /// How values are stored. .vdb: half. .nvdb: fp4, fp8, fp16, or fpn:TOLERANCE. .dds: uint8, uint16, half, float32,
    /// bc1, bc4. .npy and .raw: a type such as uint8 or float64 [default: without loss]
    #[arg(long, value_parser = encoding)]
    encoding: Option<Encoding>,
    /// 32.4 has the magic NanoVDB0, which every later version reads too; 32.9 has NanoVDB2 [default: 32.4]
    #[arg(long, value_name = "VERSION", value_parser = one_of(VERSIONS))]
    nanovdb_version: Option<NanoVersion>,
    /// For .nvdb: the grids alone, as a GPU takes them, with no file header
    #[arg(long)]
    bare: bool,
    /// For .dds: the Direct3D 9 header, in place of the DX10 one
    #[arg(long)]
    legacy_header: bool,
    /// For .dds: every mip level
    #[arg(long)]
    mips: bool,
    /// For .npy: the axes of the array [default: xyz]
    #[arg(long, value_name = "AXES", value_parser = one_of(AXES))]
    out_axes: Option<AxisOrder>,
    /// For .raw [default: big if the name has `be`, else little]
    #[arg(long, value_name = "ORDER", value_parser = one_of(BYTE_ORDERS))]
    out_byte_order: Option<ByteOrder>,
}

fn encoding(text: &str) -> Result<Encoding, String> {
    let text = text.to_ascii_lowercase();
    if let Some(tolerance) = text.strip_prefix("fpn:") {
        return Ok(Encoding::FpN { tolerance: not_negative(tolerance)? });
    }
    Ok(match text.as_str() {
        "fp4" => Encoding::Fp4,
        "fp8" => Encoding::Fp8,
        "fp16" => Encoding::Fp16,
        "fpn" => return Err("give the most that a value may change too, as in fpn:0.01".into()),
        "bc1" => Encoding::Bc1,
        "bc4" => Encoding::Bc4,
        other => Encoding::Scalar(ScalarType::from_name(other).ok_or(
            "give half, fp4, fp8, fp16, fpn:TOLERANCE, bc1, bc4, or a type such as uint8",
        )?),
    })
}

impl OutputArgs {
    pub fn options(&self) -> WriteOptions {
        let mut options = WriteOptions::default();
        options.compression = self.compression;
        options.encoding = self.encoding;
        options.nanovdb_version = self.nanovdb_version;
        options.bare_buffer = self.bare;
        options.legacy_header = self.legacy_header;
        options.mips = self.mips;
        options.axes = self.out_axes;
        options.byte_order = self.out_byte_order;
        options
    }
}

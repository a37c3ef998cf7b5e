//! WGSL files that include one another.

use crate::Gpu;

/// A WGSL file and the files whose declarations it uses.
#[derive(Debug)]
pub struct Shader {
    /// The file's name.
    pub name: &'static str,
    /// The file's text.
    pub text: &'static str,
    /// What it includes.
    pub includes: &'static [&'static Shader],
}

/// A [`Shader`] from a file beside the caller's, and the shaders that it includes.
#[macro_export]
macro_rules! shader {
    ($file:literal $(, $include:expr)* $(,)?) => {
        $crate::Shader { name: $file, text: include_str!($file), includes: &[$(&$include),*] }
    };
}

impl Shader {
    /// The whole program, in which each included file stands once.
    pub fn assemble(&self) -> String {
        let mut files = Vec::new();
        self.gather(&mut files);
        files.iter().map(|file| format!("// {}\n{}\n", file.name, file.text)).collect()
    }

    fn gather<'a>(&'a self, files: &mut Vec<&'a Self>) {
        if files.iter().all(|file| file.name != self.name) {
            for include in self.includes {
                include.gather(files);
            }
            files.push(self);
        }
    }
}

impl Gpu {
    /// Compiles a shader.
    pub fn module(&self, shader: &Shader) -> wgpu::ShaderModule {
        self.device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: Some(shader.name),
            source: wgpu::ShaderSource::Wgsl(shader.assemble().into()),
        })
    }
}

// Adds each sprite to sums at the pixels that it covers. `sprites.rs` describes the method.

struct Splatting {
    half_size: vec2f,
    surface: u32,
    count: u32,
    // The threads that share the rows of one sprite.
    lanes: u32,
    // The luminance that the sums count in.
    unit: f32,
}

@group(0) @binding(0) var<uniform> splatting: Splatting;
// For each pixel, light times optical depth, and that depth.
@group(0) @binding(1) var<storage, read_write> splats: array<atomic<u32>>;

// No ellipse is narrower than this many pixels, so that none falls between them.
const LEAST_RADIUS = 1.1;
// A sprite fades out as it comes so near that a thread would have this many pixels to fill.
const MOST_PIXELS = 12000.0;

fn sprite_corner(number: u32, copy: u32) -> Corner {
    let position = (2.0 * vec2f(vec2u(number & 1u, number >> 1u)) - 1.0) * splatting.half_size;
    return place_vertex(splatting.surface, surfaces[splatting.surface].pose, vec3f(position, 0.0), vec3f(0.0, 0.0, 1.0), number, copy);
}

fn sprite_light(centre: vec3f, inputs: Inputs) -> vec3f {
    let surface = surfaces[splatting.surface];
    let look = look_at(splatting.surface, Spot(inputs, -centre, vec4f(0.0), normalize(-centre), mat2x4f(), 0.0, 0.0));
    var around = scene.ambient;
    if most(look.color) > 0.0 {
        for (var light = 0u; light < scene.light_count; light++) {
            let arriving = incident(scene.lights[light], centre, 0.0);
            around += arriving.illuminance * (unshadowed_in_air(light, centre) / (2.0 * PI));
        }
    }
    return look.color * around + look.emission + surface.emissivity * black_body(inputs[5].x);
}

// The share of it that fog and volumes let through.
fn sprite_clearness(centre: vec3f, pixel: vec2u) -> f32 {
    var clear = 1.0;
    if HAS_FOG {
        clear = exp(-fog_depth(vec3f(0.0), normalize(centre), length(centre)));
    }
    if HAS_VOLUMES {
        let behind = smoothstep(0.9, 1.1, length(centre) / max(volume_distance(pixel), 1e-9));
        clear = min(clear, 1.0 - behind * volume_means[pixel_number(pixel)].w);
    }
    return clear;
}

fn add_splat(place: u32, amount: f32) {
    let whole = u32(min(amount, 1e9));
    if whole > 0u && atomicAdd(&splats[place], whole) > ~whole {
        atomicMax(&splats[place], 0xf0000000u);
    }
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let thread = id.y * groups.x * 64u + id.x;
    let copy = thread / splatting.lanes;
    if copy >= splatting.count {
        return;
    }
    let first = sprite_corner(0u, copy);
    let age = first.inputs[4].z;
    if age < 0.0 {
        return;
    }
    let half_x = 0.5 * (sprite_corner(1u, copy).position - first.position);
    let half_y = 0.5 * (sprite_corner(2u, copy).position - first.position);
    let centre = first.position + half_x + half_y;
    let seen = realtime.pixel_from_world * vec4f(centre, 1.0);
    if seen.z <= scene.near {
        return;
    }
    let middle = seen.xy / seen.z;
    let to_x = realtime.pixel_from_world * vec4f(half_x, 0.0);
    let to_y = realtime.pixel_from_world * vec4f(half_y, 0.0);
    let a = (to_x.xy - middle * to_x.z) / seen.z;
    let b = (to_y.xy - middle * to_y.z) / seen.z;

    // The ellipse's matrix, widened by the pixel's filter, with its light kept the same.
    let area = abs(a.x * b.y - a.y * b.x);
    let widths = dot(a, a) + dot(b, b);
    let blur = LEAST_RADIUS * LEAST_RADIUS;
    let spread = a * a + b * b + blur;
    let lean = (a.x * a.y + b.x * b.y) / spread.y;
    let blurred = sqrt(area * area + blur * (widths + blur));
    let sharpness = max(blurred * inverseSqrt(widths + 2.0 * blur) * 0.5, 1.0);
    let reach = sqrt(spread);
    let size = vec2f(scene.size);
    if any(middle + reach < vec2f(0.0)) || any(middle - reach > size) {
        return;
    }
    let distance = length(centre);
    let fade = pose_row(surfaces[splatting.surface].pose + poses[surfaces[splatting.surface].pose + 6u].w + 1u).w;
    var opacity = table(surfaces[splatting.surface].look + OPACITY) * saturate((1.0 - age) / max(fade, 1e-6));
    opacity *= saturate(2.0 - 2.0 * min(PI * blurred, size.x * size.y) / (MOST_PIXELS * f32(splatting.lanes)));
    opacity *= sprite_clearness(centre, vec2u(clamp(middle, vec2f(0.0), size - 1.0))) * area / (blurred * (1.0 - 0.5 / sharpness));
    if !(opacity > 0.0) {
        return;
    }
    var inputs = first.inputs;
    inputs[0] = vec4f(0.0);
    inputs[4] = vec4f(0.5, 0.5, inputs[4].zw);
    let light = vec4f(sprite_light(centre, inputs) / splatting.unit, 65536.0);
    let rounding = first.inputs[4].w;

    let top = u32(max(ceil(middle.y - reach.y - 0.5), 0.0));
    let bottom = u32(clamp(floor(middle.y + reach.y + 0.5), 0.0, size.y));
    let half_width = blurred / reach.y;
    for (var y = top + thread % splatting.lanes; y < bottom; y += splatting.lanes) {
        let down = f32(y) + 0.5 - middle.y;
        let left = max(1.0 - down * down / spread.y, 0.0);
        let row_middle = middle.x + lean * down;
        let row_reach = half_width * sqrt(left);
        let end = u32(clamp(floor(row_middle + row_reach + 0.5), 0.0, size.x));
        for (var x = u32(max(ceil(row_middle - row_reach - 0.5), 0.0)); x < end; x++) {
            if distance < surface_distance(vec2u(x, y)) {
                let across = (f32(x) + 0.5 - row_middle) / half_width;
                let cover = min(opacity * saturate((left - across * across) * sharpness), 0.999);
                let amounts = light * select(-log(1.0 - cover), cover * (1.0 + 0.5 * cover), cover < 0.01) + rounding;
                let place = 4u * pixel_number(vec2u(x, y));
                add_splat(place, amounts.x);
                add_splat(place + 1u, amounts.y);
                add_splat(place + 2u, amounts.z);
                add_splat(place + 3u, amounts.w);
            }
        }
    }
}

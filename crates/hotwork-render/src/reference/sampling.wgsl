// Random choices of the path tracer: directions to go on in, and points on lights.

struct Emitter {
    // The share of its light's power in this triangle and those before it.
    cumulative: f32,
    triangle: u32,
}

@group(0) @binding(6) var<storage, read> emitters: array<Emitter>;

override HAS_MESHES = true;
override ONE_LIGHT = false;

// A light has fewer than 2^this triangles.
const EMITTER_SEARCH_STEPS = 26u;

// A linear congruential state, and the odd increment that gives each pixel a sequence of its own.
var<private> rng: vec2u;

fn random() -> f32 {
    rng.x = rng.x * 747796405u + rng.y;
    return unit_float(scramble(rng.x));
}

// The inverse of the distribution of `phase`, in a form that holds at zero anisotropy too.
fn sample_phase(g: f32, travel: vec3f) -> vec3f {
    let u = 2.0 * random() - 1.0;
    let scale = 1.0 + g * u;
    let ratio = (u + g) / scale;
    let cosine = ratio + 0.5 * g * (1.0 - ratio * ratio);
    return normalize(frame_around(travel) * polar_direction(clamp(cosine, -1.0, 1.0), random()));
}

fn coat_chance(material: Material, cos_view: f32) -> f32 {
    let coat = luminance(coat_albedo(material, cos_view));
    return coat / max(coat + luminance(material.diffuse) * (1.0 - coat), 1e-12);
}

fn sample_reflection(material: Material, normal: vec3f, to_viewer: vec3f) -> vec3f {
    let world_from_local = frame_around(normal);
    if random() >= coat_chance(material, dot(normal, to_viewer)) {
        return world_from_local * polar_direction(sqrt(1.0 - random()), random());
    }
    // Visible normals from a spherical cap (Dupuy and Benyoub 2023).
    let stretch = vec3f(material.alpha, material.alpha, 1.0);
    let view = normalize((to_viewer * world_from_local) * stretch);
    let on_cap = polar_direction(mix(1.0, -view.z, random()), random());
    return reflect(-to_viewer, world_from_local * normalize((on_cap + view) * stretch));
}

fn reflection_pdf(material: Material, normal: vec3f, to_viewer: vec3f, to_light: vec3f) -> f32 {
    let cos_view = max(dot(normal, to_viewer), 1e-4);
    let normals = ggx(material.alpha, normal, normalize(to_viewer + to_light));
    let coat = 0.5 * normals / (cos_view + smith_term(material.alpha, cos_view));
    return mix(max(dot(normal, to_light), 0.0) / PI, coat, coat_chance(material, cos_view));
}

fn light_weight(number: u32, position: vec3f) -> f32 {
    return luminance(incident(scene.lights[number], position).illuminance);
}

fn total_light_weight(position: vec3f) -> f32 {
    var total = 0.0;
    for (var number = 0u; number < scene.light_count; number++) {
        total += light_weight(number, position);
    }
    return total;
}

// The chance that `sample_light` picks this light.
fn light_chance(number: u32, position: vec3f) -> f32 {
    if ONE_LIGHT {
        return 1.0;
    }
    return light_weight(number, position) / max(total_light_weight(position), 1e-30);
}

struct LightSample {
    direction: vec3f,
    distance: f32,
    // Radiance over the chance of this sample; zero if there is nothing to add.
    value: vec3f,
    // Per steradian, or zero for a light that no ray can hit.
    pdf: f32,
}

fn sample_light(position: vec3f) -> LightSample {
    var chosen = 0u;
    var chance = 1.0;
    if !ONE_LIGHT {
        let total = total_light_weight(position);
        if total <= 0.0 {
            return LightSample();
        }
        var left = random() * total;
        for (var number = 0u; number < scene.light_count && left >= 0.0; number++) {
            let weight = light_weight(number, position);
            if weight > 0.0 {
                chosen = number;
                chance = weight / total;
            }
            left -= weight;
        }
    }
    let light = scene.lights[chosen];
    if HAS_MESHES && light.kind == LIGHT_GLOW {
        return sample_glow(light, chance, position);
    }
    let arriving = incident(light, position);
    return LightSample(arriving.direction, arriving.distance, arriving.illuminance / chance, 0.0);
}

fn glow_at(triangle: u32, point: TrianglePoint) -> vec3f {
    return surfaces[triangles[triangle].surface].emissivity * black_body(point.kelvin);
}

// The chance per steradian that `sample_glow` picks a point that lies `offset` away.
fn glow_pdf(chance: f32, triangle: u32, point: TrianglePoint, offset: vec3f) -> f32 {
    let cosine = max(abs(dot(point.face_normal, normalize(offset))), 1e-6);
    return chance * triangles[triangle].area_pdf * dot(offset, offset) / cosine;
}

fn sample_glow(light: Light, chance: f32, position: vec3f) -> LightSample {
    let share = random();
    var low = light.first_emitter;
    var high = low + light.emitter_count - 1u;
    for (var step = 0u; step < EMITTER_SEARCH_STEPS && low < high; step++) {
        let middle = (low + high) / 2u;
        if emitters[middle].cumulative > share {
            high = middle;
        } else {
            low = middle + 1u;
        }
    }
    let triangle = emitters[low].triangle;
    let root = sqrt(random());
    let split = random();
    let point = triangle_point(triangle, root * vec2f(split, 1.0 - split));

    let toward = point.position - position;
    let lifted = toward + faceForward(point.face_normal, toward, point.face_normal) * (2.0 * point.clearance);
    let distance = length(lifted);
    let pdf = glow_pdf(chance, triangle, point, toward);
    if !(distance > 0.0 && pdf > 0.0) {
        return LightSample();
    }
    return LightSample(lifted / distance, distance * 0.99999, glow_at(triangle, point) / pdf, pdf);
}

// Rasterises a small triangle in one thread, and cuts a larger one into pieces for a workgroup each.

struct RasterRound {
    // Of the picture, or of the shadows' atlas.
    size: vec2u,
    // The second round, in which the nearest triangle at each sample says what it is.
    describes: u32,
    // The second dispatch of a round. One pipeline does all, so that a depth comes out the same each time.
    draws_pieces: u32,
}

struct Pieces {
    count: atomic<u32>,
    // The job, the triangle, the first row, and which of how many shares of those rows.
    list: array<vec4u>,
}

@group(0) @binding(0) var<uniform> raster_round: RasterRound;
@group(0) @binding(3) var<storage, read> placed: array<Placed>;
@group(0) @binding(4) var<storage, read_write> nearest: array<atomic<u32>>;
@group(0) @binding(5) var<storage, read_write> described: array<vec4u>;
@group(0) @binding(6) var<storage, read_write> pieces: Pieces;

override CASTS_SHADOW = false;

// A thread draws a triangle alone if its box has no more texels than this.
const SMALL_BOX = 128.0;
// A piece has so many rows, and so many threads in each.
const PIECE_SIDE = 8u;
// Rows with more texels than this are shared among several pieces.
const PIECE_WIDTH = 128.0;
// Neighbours overlap by this share of a texel, so that rounding opens no gap between them.
const OVERLAP = 1e-3;

struct Projected {
    // In `placed`.
    corners: vec3u,
    // A texel's (x, y, 1) times this gives the corners' weights, to a common factor. None is negative inside.
    edges: mat3x3f,
    slack: vec3f,
    zs: vec3f,
    ws: vec3f,
    // The texels that it may cover, and about how many it does.
    low: vec2f,
    high: vec2f,
    area: f32,
}

// The place in texels times W, the depth times W, and W.
fn seen_in(clip_from_world: mat4x4f, tile: vec4f, position: vec3f) -> vec4f {
    let clip = clip_from_world * vec4f(position, 1.0);
    return vec4f((tile.xy * clip.w + tile.zw * vec2f(clip.x, -clip.y)) * vec2f(raster_round.size), clip.zw);
}

// Their cross product, with less rounding, and the same for both triangles that share the edge.
fn edge_of(start: vec3f, end: vec3f) -> vec3f {
    return cross(select(end, start, dot(start, start) < dot(end, end)), end - start);
}

// Widens a box by the start of an edge, and by where it crosses the near plane.
fn boxed(box: vec4f, start: vec4f, end: vec4f) -> vec4f {
    let ahead = vec2f(start.w - start.z, end.w - end.z);
    var wider = box;
    if ahead.x >= 0.0 {
        wider = min(wider, vec4f(start.xy, -start.xy) / start.w);
    }
    if (ahead.x >= 0.0) != (ahead.y >= 0.0) {
        let cut = mix(start.xyz, end.xyz, ahead.x / (ahead.x - ahead.y));
        wider = min(wider, vec4f(cut.xy, -cut.xy) / cut.z);
    }
    return wider;
}

// Its area is zero if it is not to be drawn.
fn triangle_of(job: RasterJob, number: u32) -> Projected {
    var own = Projected();
    own.corners = job.first_placed + pooled(job.first_word + 3u * number);
    var clip_from_world = realtime.clip_from_world;
    var tile = vec4f(0.5);
    if CASTS_SHADOW {
        clip_from_world = realtime.shadow_views[job.view].clip_from_world;
        tile = realtime.shadow_views[job.view].tile;
    }
    let a = seen_in(clip_from_world, tile, placed[own.corners.x].position);
    let b = seen_in(clip_from_world, tile, placed[own.corners.y].position);
    let c = seen_in(clip_from_world, tile, placed[own.corners.z].position);
    let box = boxed(boxed(boxed(vec4f(1e9), a, b), b, c), c, a);
    let margin = select(0.125, 0.5, CASTS_SHADOW) - OVERLAP;
    own.low = max(ceil(box.xy + margin - 1.0), round((tile.xy - tile.zw) * vec2f(raster_round.size)));
    own.high = min(floor(-box.zw - margin) + 1.0, round((tile.xy + tile.zw) * vec2f(raster_round.size)));
    let turn = dot(cross(b.xyw - a.xyw, c.xyw - a.xyw), a.xyw);
    let hidden = placed[own.corners.x].heat_and_flags & select(HIDES_ANTICLOCKWISE, HIDES_CLOCKWISE, turn > 0.0);
    if !(abs(turn) > 0.0 && all(own.low < own.high)) || hidden != 0u {
        return own;
    }
    own.edges = mat3x3f(edge_of(b.xyw, c.xyw), edge_of(c.xyw, a.xyw), edge_of(a.xyw, b.xyw)) * sign(turn);
    own.slack = OVERLAP * vec3f(length(own.edges[0].xy), length(own.edges[1].xy), length(own.edges[2].xy));
    own.zs = vec3f(a.z, b.z, c.z);
    own.ws = vec3f(a.w, b.w, c.w);
    own.area = (own.high.x - own.low.x) * (own.high.y - own.low.y);
    if least(own.ws) > 0.0 {
        own.area = clamp(0.5 * abs(turn) / a.w / b.w / c.w, 1.0, own.area);
    }
    return own;
}

// Returns whether there was room for all of them.
fn cut_into_pieces(own: Projected, job: u32, number: u32) -> bool {
    let rows = own.high.y - own.low.y;
    let shares = u32(ceil(own.area / (rows * PIECE_WIDTH)));
    let count = shares * u32(ceil(rows / f32(PIECE_SIDE)));
    let first = atomicAdd(&pieces.count, count);
    let end = min(first + count, arrayLength(&pieces.list));
    var row = u32(own.low.y);
    var share = 0u;
    for (var slot = first; slot < end; slot++) {
        pieces.list[slot] = vec4u(job, number, row, share | (shares << 16u));
        share = select(share + 1u, 0u, share + 1u == shares);
        row += select(0u, PIECE_SIDE, share == 0u);
    }
    return end == first + count;
}

// The texels of a row that may have a sample inside.
fn span_of(own: Projected, y: f32) -> vec2f {
    let margin = select(0.125, 0.5, CASTS_SHADOW);
    let by = transpose(own.edges);
    let at_zero = by[1] * (y + 0.5) + by[2] + abs(by[1]) * (0.5 - margin) + 2.0 * own.slack;
    let reach = at_zero / max(abs(by[0]), 1e-4 * own.slack + 1e-30);
    let left = most(select(vec3f(-1e9), -reach, by[0] >= vec3f(0.0)));
    let right = least(select(reach, vec3f(1e9), by[0] >= vec3f(0.0)));
    return vec2f(max(ceil(left + margin - 1.0), own.low.x), min(floor(right - margin) + 1.0, own.high.x));
}

// What a triangle says of each of its corners.
struct Described {
    positions: mat3x3f,
    earlier: mat3x3f,
    normals: mat3x3f,
    kelvins: vec3f,
    face: vec3f,
}

fn normal_of(vertex: Placed) -> vec3f {
    let normal = sample_normal(vec4u(vertex.normal & 0xffffu, vertex.normal >> 16u, 0u, 0u));
    return select(vec3f(0.0), normal, (vertex.heat_and_flags & HAS_NORMAL) != 0u);
}

fn describe(corners: vec3u) -> Described {
    let a = placed[corners.x];
    let b = placed[corners.y];
    let c = placed[corners.z];
    let across = unit_or_zero(cross(b.position - a.position, c.position - a.position));
    return Described(
        mat3x3f(a.position, b.position, c.position),
        mat3x3f(a.earlier, b.earlier, c.earlier),
        mat3x3f(normal_of(a), normal_of(b), normal_of(c)),
        vec3f(vec3u(a.heat_and_flags, b.heat_and_flags, c.heat_and_flags) & vec3u(0xffffu)) / 16.0,
        faceForward(across, a.position, across),
    );
}

fn sample_of(own: Described, shares: vec3f, surface: u32) -> vec4u {
    let position = own.positions * shares;
    let packed = pack_sample(shading_normal(own.normals * shares, own.face, normalize(-position)), dot(own.kelvins, shares), surface);
    let shift = shift_between(position, own.earlier * shares);
    return vec4u(packed.xz | (packed.yw << vec2u(16u)), pack2x16float(shift.xy), pack2x16float(vec2f(shift.z, 0.0)) | (realtime.stamp << 16u));
}

// Draws some rows, and in each the texels from `skip` on at every `stride`.
fn fill(own: Projected, surface: u32, rows: vec2f, skip: f32, stride: f32) {
    var told = Described();
    var is_told = false;
    for (var y = rows.x; y < rows.y; y += 1.0) {
        let span = span_of(own, y);
        for (var x = span.x + skip; x < span.y; x += stride) {
            let texel = u32(y) * raster_round.size.x + u32(x);
            for (var sample = 0u; sample < select(4u, 1u, CASTS_SHADOW); sample++) {
                let within = select(vec2f(SAMPLE_X[sample], SAMPLE_Y[sample]), vec2f(0.5), CASTS_SHADOW);
                let edges = vec3f(vec2f(x, y) + within, 1.0) * own.edges;
                let weights = max(edges, vec3f(0.0));
                let ahead = dot(weights, own.ws);
                let behind = dot(weights, own.zs);
                if any(edges < -own.slack) || !(behind > 0.0 && behind <= ahead) {
                    continue;
                }
                let depth = bitcast<u32>(behind / ahead);
                let place = select(4u * texel + sample, texel, CASTS_SHADOW);
                if CASTS_SHADOW || raster_round.describes == 0u {
                    atomicMax(&nearest[place], depth);
                } else if atomicLoad(&nearest[place]) == depth {
                    if !is_told {
                        told = describe(own.corners);
                        is_told = true;
                    }
                    described[place] = sample_of(told, weights / dot(weights, vec3f(1.0)), surface);
                }
            }
        }
    }
}

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) lane: u32) {
    let group = id.y * groups.x + id.x;
    let draws_pieces = raster_round.draws_pieces != 0u;
    var end = group + 1u;
    if draws_pieces {
        end = min(atomicLoad(&pieces.count), arrayLength(&pieces.list));
    }
    for (var item = group; item < end; item += groups.x * groups.y) {
        var piece = vec4u(0u);
        if draws_pieces {
            piece = pieces.list[item];
        } else {
            piece.x = job_of(group);
            piece.y = (group - jobs[piece.x].first_group) * LANES + lane;
        }
        let job = jobs[piece.x];
        if piece.y >= job.count {
            return;
        }
        let own = triangle_of(job, piece.y);
        if own.area == 0.0 {
            continue;
        }
        var rows = vec2f(own.low.y, own.high.y);
        var steps = vec2u(0u, 1u);
        if draws_pieces {
            let row = f32(piece.z + lane / PIECE_SIDE);
            rows = vec2f(row, min(row + 1.0, own.high.y));
            steps = PIECE_SIDE * vec2u(piece.w & 0xffffu, piece.w >> 16u) + vec2u(lane % PIECE_SIDE, 0u);
        } else if (own.high.x - own.low.x) * (own.high.y - own.low.y) > SMALL_BOX && cut_into_pieces(own, piece.x, piece.y) {
            return;
        }
        fill(own, job.surface, rows, f32(steps.x), f32(steps.y));
    }
}

//! The product structure: which parts hold which, where, and which items are their shapes.

use glam::DAffine3;
use hotwork_core::printable;

use super::geometry::Units;
use super::parse::{Entity, File};
use crate::hash::{Map, Set};
use crate::{Assembly, Cause};

pub(super) const SOLIDS: [&str; 3] = ["MANIFOLD_SOLID_BREP", "BREP_WITH_VOIDS", "FACETED_BREP"];
pub(super) const SHEETS: [&str; 6] = [
    "SHELL_BASED_SURFACE_MODEL",
    "FACE_BASED_SURFACE_MODEL",
    "OPEN_SHELL",
    "CLOSED_SHELL",
    "ADVANCED_FACE",
    "FACE_SURFACE",
];
pub(super) const FACETED: [&str; 4] = [
    "TESSELLATED_SOLID",
    "TESSELLATED_SHELL",
    "TRIANGULATED_SURFACE_SET",
    "COMPLEX_TRIANGULATED_SURFACE_SET",
];
const RELATIONSHIP: [&str; 2] =
    ["REPRESENTATION_RELATIONSHIP", "REPRESENTATION_RELATIONSHIP_WITH_TRANSFORMATION"];

/// A shape to tessellate. A body of the assembly has the same place as its item.
pub(super) struct Item {
    pub id: u64,
    pub units: Units,
    /// The representation that lists it, and the name of its part.
    pub representation: u64,
    pub part: String,
}

/// What one representation and those tied to it hold.
#[derive(Clone, Default)]
struct Contents {
    /// Places among the items, each with its own name.
    items: Vec<(usize, String)>,
    /// Other representations, each with its place.
    mapped: Vec<(u64, DAffine3)>,
}

pub(super) struct Structure<'a> {
    file: &'a File,
    assembly: &'a mut Assembly,
    /// By product definition: its representations, its uses of others, and a file that stands for it.
    shapes: Map<u64, Vec<u64>>,
    uses: Map<u64, Vec<Entity<'a>>>,
    documents: Map<u64, String>,
    /// By representation: its product definition, and others in the same frame.
    owners: Map<u64, u64>,
    tied: Map<u64, Vec<u64>>,
    /// By use: the relationship that places it.
    placings: Map<u64, u64>,
    contents: Map<Vec<u64>, Contents>,
    item_places: Map<u64, usize>,
    pub items: Vec<Item>,
    /// Nodes whose contents are in other files, and those files' names.
    pub outside: Vec<(usize, String)>,
    /// The definitions and representations being expanded.
    open: Vec<u64>,
    seen: Set<u64>,
}

impl<'a> Structure<'a> {
    /// Adds the file's tree to an empty assembly.
    pub fn read(file: &'a File, assembly: &'a mut Assembly, stem: &str) -> Result<Self, Cause> {
        let mut this = Self {
            file,
            assembly,
            shapes: Map::default(),
            uses: Map::default(),
            documents: Map::default(),
            owners: Map::default(),
            tied: Map::default(),
            placings: Map::default(),
            contents: Map::default(),
            item_places: Map::default(),
            items: Vec::new(),
            outside: Vec::new(),
            open: Vec::new(),
            seen: Set::default(),
        };
        this.index()?;
        let mut used: Set<u64> =
            this.uses.values().flatten().filter_map(|usage| usage.link(4)).collect();

        let definitions =
            file.all(&["PRODUCT_DEFINITION", "PRODUCT_DEFINITION_WITH_ASSOCIATED_DOCUMENTS"])?;
        // Drawings and saved views map shapes too, but only a product's shape places one.
        for definition in &definitions {
            let own = this.shapes.get(&definition.id).cloned().unwrap_or_default();
            let mapped = this.contents(&own, &this.name(definition.id))?.mapped;
            used.extend(
                mapped
                    .iter()
                    .filter_map(|(source, _)| this.owners.get(source))
                    .filter(|owner| **owner != definition.id),
            );
        }
        for root in definitions.iter().filter(|it| !used.contains(&it.id)) {
            this.product(root.id, None, this.output_frame(root.id).unwrap_or(DAffine3::IDENTITY))?;
        }
        // What no top assembly reaches is in a loop, which this finds, or has lost its parent.
        for definition in &definitions {
            if !this.seen.contains(&definition.id) && used.contains(&definition.id) {
                this.product(definition.id, None, DAffine3::IDENTITY)?;
            }
        }
        if this.items.is_empty() {
            let kinds = [
                "ADVANCED_BREP_SHAPE_REPRESENTATION",
                "FACETED_BREP_SHAPE_REPRESENTATION",
                "MANIFOLD_SURFACE_SHAPE_REPRESENTATION",
                "TESSELLATED_SHAPE_REPRESENTATION",
                "SHAPE_REPRESENTATION",
            ];
            let loose: Vec<u64> =
                file.all(&kinds)?.iter().map(|representation| representation.id).collect();
            let node = this.assembly.add_node(stem, None, DAffine3::IDENTITY)?;
            this.shape(&loose, node)?;
        }
        for solid in
            file.all(&SOLIDS)?.iter().filter(|solid| !this.item_places.contains_key(&solid.id))
        {
            this.assembly.warn(format!(
                "holds the solid #{}, which no part places, so it is left out",
                solid.id
            ));
        }
        Ok(this)
    }

    fn index(&mut self) -> Result<(), Cause> {
        let file = self.file;
        for tie in file.all(&["SHAPE_DEFINITION_REPRESENTATION"])? {
            let (Ok(property), Some(representation)) = (tie.entity(0), tie.link(1)) else {
                continue;
            };
            let definition = match property.entity(2) {
                Ok(aspect) if aspect.kind() == "SHAPE_ASPECT" => {
                    let has_solids = file.entity(representation)?.kind().contains("BREP");
                    aspect.entity(2).ok().and_then(|shape| shape.link(2)).filter(|_| has_solids)
                }
                _ => property.link(2),
            };
            if let Some(definition) = definition {
                self.shapes.entry(definition).or_default().push(representation);
                self.owners.entry(representation).or_insert(definition);
            }
        }
        for usage in file.all(&["NEXT_ASSEMBLY_USAGE_OCCURRENCE"])? {
            let usage = usage.flattened(&["PRODUCT_DEFINITION_RELATIONSHIP"]);
            self.uses.entry(usage.entity(3)?.id).or_default().push(usage);
        }
        for placing in file.all(&["CONTEXT_DEPENDENT_SHAPE_REPRESENTATION"])? {
            self.placings.extend(placing.entity(1)?.link(2).zip(placing.link(0)));
        }
        let placing: Set<u64> = self.placings.values().copied().collect();
        for tie in file.all(&["SHAPE_REPRESENTATION_RELATIONSHIP"])? {
            let tie = tie.flattened(&RELATIONSHIP);
            if let (false, Some(a), Some(b)) = (placing.contains(&tie.id), tie.link(2), tie.link(3))
            {
                self.tied.entry(a).or_default().push(b);
                self.tied.entry(b).or_default().push(a);
            }
        }
        let assignments = file.all(&["APPLIED_EXTERNAL_IDENTIFICATION_ASSIGNMENT"])?;
        let names: Map<u64, String> = assignments
            .iter()
            .flat_map(|it| it.value(3).links().into_iter().map(|id| (id, it.text(0))))
            .collect();
        let references = file.all(&["APPLIED_DOCUMENT_REFERENCE"])?;
        let mut pairs: Vec<_> =
            references.iter().map(|it| (it.value(0).links(), it.value(2).links())).collect();
        let with_documents = file.all(&["PRODUCT_DEFINITION_WITH_ASSOCIATED_DOCUMENTS"])?;
        pairs.extend(with_documents.iter().map(|it| (it.value(4).links(), vec![it.id])));
        for (documents, definitions) in pairs {
            for document in documents.into_iter().filter_map(|id| file.entity(id).ok()) {
                let written = names
                    .get(&document.id)
                    .cloned()
                    .into_iter()
                    .chain([document.text(0), document.text(1)]);
                if let Some(name) =
                    written.into_iter().find(|name| super::is_step_path(name.as_ref()))
                {
                    self.documents
                        .extend(definitions.iter().map(|&definition| (definition, name.clone())));
                }
            }
        }
        Ok(())
    }

    /// SolidWorks writes the coordinate system chosen for a lone part's export as the only
    /// placement beside its solids. OpenCASCADE moves the part by it, and so do we.
    fn output_frame(&self, definition: u64) -> Option<DAffine3> {
        let first =
            self.shapes.get(&definition).filter(|_| !self.uses.contains_key(&definition))?[0];
        let representation = self.representation(first).ok()?;
        let items = representation.entities(1).ok()?;
        let mut frames = items.iter().filter(|item| item.is("AXIS2_PLACEMENT_3D"));
        let has_solid = items.iter().any(|item| SOLIDS.iter().any(|kind| item.is(kind)));
        let frame = frames.next().filter(|_| has_solid && frames.next().is_none())?;
        self.units(&representation).ok()??.frame(frame).ok()
    }

    fn name(&self, definition: u64) -> String {
        let product = self.file.entity(definition).and_then(|it| it.entity(2)?.entity(2));
        let names = product.map(|product| [product.text(1), product.text(0)]).unwrap_or_default();
        names.into_iter().find(|name| !name.is_empty()).unwrap_or_else(|| format!("#{definition}"))
    }

    fn enter(&mut self, id: u64, name: &str) -> Result<(), Cause> {
        if self.open.contains(&id) {
            return Err(format!(
                "has an assembly that contains itself: `{}` (#{id})",
                printable(name)
            ));
        }
        self.open.push(id);
        self.seen.insert(id);
        Ok(())
    }

    fn product(
        &mut self,
        definition: u64,
        parent: Option<usize>,
        parent_from_part: DAffine3,
    ) -> Result<(), Cause> {
        let name = self.name(definition);
        self.enter(definition, &name)?;
        let node = self.assembly.add_node(&name, parent, parent_from_part)?;
        let own = self.shapes.get(&definition).cloned().unwrap_or_default();
        let contents = self.contents(&own, &name)?;
        let mut mapped: Set<u64> =
            contents.mapped.iter().filter_map(|(id, _)| self.owners.get(id).copied()).collect();
        let mut placed = Set::default();
        for usage in self.uses.get(&definition).cloned().unwrap_or_default() {
            let child = usage.entity(4)?.id;
            if let Some(&placing) = self.placings.get(&usage.id) {
                placed.insert(child);
                self.product(child, Some(node), self.placement(placing, definition, child)?)?;
            } else if !mapped.contains(&child) {
                self.product(child, Some(node), DAffine3::IDENTITY)?;
            }
        }
        mapped.retain(|child| placed.contains(child));
        let is_empty = contents.items.is_empty()
            && contents.mapped.is_empty()
            && !self.uses.contains_key(&definition);
        self.outside.extend(
            self.documents.get(&definition).filter(|_| is_empty).map(|name| (node, name.clone())),
        );
        self.place(contents, node, &mapped)?;
        self.open.pop();
        Ok(())
    }

    fn units(&self, representation: &Entity) -> Result<Option<Units>, Cause> {
        representation.link(2).map_or(Ok(None), |_| Units::of(representation.entity(2)?))
    }

    fn representation(&self, id: u64) -> Result<Entity<'a>, Cause> {
        Ok(self.file.entity(id)?.flattened(&["REPRESENTATION"]))
    }

    fn placement(&self, relationship: u64, parent: u64, child: u64) -> Result<DAffine3, Cause> {
        let relationship = self.file.entity(relationship)?.flattened(&RELATIONSHIP);
        if relationship.link(4).is_none() {
            return Ok(DAffine3::IDENTITY);
        }
        let sides = [
            self.representation(relationship.entity(2)?.id)?,
            self.representation(relationship.entity(3)?.id)?,
        ];
        let units = |side: usize| Ok::<_, Cause>(self.units(&sides[side])?.unwrap_or(Units::USUAL));
        let owner = |side: usize| self.owners.get(&sides[side].id).copied();
        let transformation = relationship.entity(4)?;
        let second_from_first = if transformation.kind() == "ITEM_DEFINED_TRANSFORMATION" {
            let mut frames = [transformation.entity(2)?, transformation.entity(3)?];
            let lists = |side: usize, frame: usize| {
                sides[side].value(1).links().contains(&frames[frame].id)
            };
            if lists(0, 1) && lists(1, 0) && !(lists(0, 0) && lists(1, 1)) {
                frames.swap(0, 1);
            }
            units(1)?.frame(&frames[1])? * units(0)?.frame(&frames[0])?.inverse()
        } else {
            units(1)?.frame(&transformation)?
        };
        // The first should be the child's, but some exporters write them the other way round.
        let is_reversed =
            owner(0) == Some(parent) || owner(1) == Some(child) && owner(0) != Some(child);
        Ok(if is_reversed { second_from_first.inverse() } else { second_from_first })
    }

    fn contents(&mut self, representations: &[u64], part: &str) -> Result<Contents, Cause> {
        if let Some(known) = self.contents.get(representations) {
            return Ok(known.clone());
        }
        let owner = representations.first().and_then(|first| self.owners.get(first));
        let (mut group, mut done) = (representations.to_vec(), 0);
        let mut listed: Set<u64> = group.iter().copied().collect();
        while let Some(id) = group.get(done) {
            let tied = self.tied.get(id).into_iter().flatten();
            let is_ours = |id: &&u64| self.owners.get(id).is_none_or(|other| Some(other) == owner);
            group.extend(tied.filter(is_ours).filter(|id| listed.insert(**id)));
            done += 1;
        }
        let (mut contents, mut exact, mut faceted) = (Contents::default(), Vec::new(), Vec::new());
        for id in group {
            let representation = self.representation(id)?;
            let stated = self.units(&representation)?;
            let units = stated.unwrap_or(Units::USUAL);
            for item in
                representation.entities(1)?.into_iter().filter(|item| listed.insert(item.id))
            {
                let is_any = |kinds: &[&str]| kinds.iter().any(|kind| item.is(kind));
                let is_lost = |item: &Entity| {
                    let kind = item.kind();
                    kind.contains("SOLID")
                        || kind.ends_with("_SURFACE") && kind.contains("BOUNDED")
                        || kind == "RECTANGULAR_TRIMMED_SURFACE"
                };
                if item.is("MAPPED_ITEM") {
                    let map = item.entity(1)?;
                    let source = self.representation(map.entity(1)?.id)?;
                    let origin = self.units(&source)?.unwrap_or(units).frame(&map.entity(0)?)?;
                    contents
                        .mapped
                        .push((source.id, units.frame(&item.entity(2)?)? * origin.inverse()));
                } else if is_any(&FACETED) {
                    faceted.push((item, units, id));
                } else if is_any(&SOLIDS) || is_any(&SHEETS) || is_lost(&item) {
                    if stated.is_none() {
                        self.assembly.warn(
                            "states no unit of length, so it is read in millimetres".to_owned(),
                        );
                    }
                    exact.push((item, units, id));
                } else if item.kind() == "GEOMETRIC_SET" {
                    exact.extend(
                        item.entities(1)?.into_iter().filter(is_lost).map(|item| (item, units, id)),
                    );
                }
            }
        }
        // Triangles beside exact surfaces are a preview of them.
        for (item, units, representation) in if exact.is_empty() { faceted } else { exact } {
            let place = *self.item_places.entry(item.id).or_insert_with(|| {
                self.items.push(Item { id: item.id, units, representation, part: part.to_owned() });
                self.items.len() - 1
            });
            contents.items.push((place, item.text(0)));
        }
        self.contents.insert(representations.to_vec(), contents.clone());
        Ok(contents)
    }

    fn shape(&mut self, representations: &[u64], node: usize) -> Result<(), Cause> {
        let contents = self.contents(representations, &self.assembly.nodes[node].name.clone())?;
        self.place(contents, node, &Set::default())
    }

    /// `placed` are the product definitions that have their places already.
    fn place(&mut self, contents: Contents, node: usize, placed: &Set<u64>) -> Result<(), Cause> {
        let is_alone = contents.items.len() == 1;
        for (item, name) in contents.items {
            let name = if name.is_empty() || name == "NONE" { "body" } else { &name };
            let holder = if is_alone {
                node
            } else {
                self.assembly.add_node(name, Some(node), DAffine3::IDENTITY)?
            };
            self.assembly.nodes[holder].bodies.push(item);
        }
        for (source, node_from_source) in contents.mapped {
            match self.owners.get(&source) {
                Some(owner) if placed.contains(owner) => {}
                Some(&owner) if self.open.last() != Some(&owner) => {
                    self.product(owner, Some(node), node_from_source)?
                }
                _ => {
                    let name = self.representation(source)?.text(0);
                    self.enter(source, &name)?;
                    let child = self.assembly.add_node(&name, Some(node), node_from_source)?;
                    self.shape(&[source], child)?;
                    self.open.pop();
                }
            }
        }
        Ok(())
    }
}
